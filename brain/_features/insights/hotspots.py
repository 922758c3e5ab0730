"""Findings about actions and topics whose calls fail or time out far more often than others."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from brain._features.insights.history import (
    Finding,
    History,
    grouped,
    smoothed_rate,
    tail_probability,
    usual_error,
)
from brain._features.insights.observations import Observation

Calls = Sequence[Observation]

_LEAST_HITS = 4
_LEAST_PEERS = 10
_LIFT = 2  # How many times the usual rate stands out.
_RECOVERED = 3  # Successes in a row.
_NAMED_WORDS = 4


def hot_spots(history: History) -> Iterator[Finding]:
    """Findings for the actions and topics that time out, or fail, far more often than others."""
    by_topic = grouped(history.decided, lambda each: each.topics)
    tried = sum(len(calls) >= _LEAST_HITS for calls in (*history.by_action.values(), *by_topic.values()))
    time_outs = [each for each in history.failures if each.timed_out]
    for search in (
        _HotSpotSearch(history, time_outs, "time out", tried),
        _HotSpotSearch(history, history.failures, "fail", tried),
    ):
        yield from search.in_actions()
        yield from search.in_topics(by_topic)


class _HotSpotSearch:
    """Searches one set of calls, the failures or the time-outs, for where they cluster."""

    def __init__(self, history: History, hits: Calls, verb: str, tried: int) -> None:
        self._history, self._hits, self._verb, self._tried = history, hits, verb, tried
        self._by_action = grouped(hits, lambda each: (each.action,))

    def in_actions(self) -> Iterator[Finding]:
        for action, found in self._by_action.items():
            calls = self._history.by_action[action]
            if len(found) >= _LEAST_HITS and self._stands_out(found, calls, *self._among_all):
                yield self._finding(action, f"calls of `{action}`", found, calls)

    def in_topics(self, by_topic: dict[str, list[Observation]]) -> Iterator[Finding]:
        hits = grouped(self._hits, lambda each: each.topics)
        together = defaultdict(list)  # Words that always come together are one topic.
        for word, found in hits.items():
            if len(found) >= max(_LEAST_HITS, len(by_topic[word]) / 2):
                together[tuple(each.id for each in by_topic[word])].append(word)
        for words in together.values():
            found, calls = hits[words[0]], by_topic[words[0]]
            if self._stands_out(found, calls, *self._among_all) and self._is_worse_than_peers(found, calls):
                named = f"calls that touch {', '.join(words[:_NAMED_WORDS])}"
                yield self._finding(words[0], named, found, calls)

    @property
    def _among_all(self) -> tuple[int, int]:
        return len(self._hits), len(self._history.decided)

    def _is_worse_than_peers(self, found: Calls, calls: Calls) -> bool:
        """Whether a topic's calls also stand out among other calls of the same actions.

        A topic of test runs must be worse than other test runs, and not merely than other calls.
        """
        actions = {each.action for each in calls}
        runs = sum(len(self._history.by_action[action]) for action in actions)
        hits = sum(len(self._by_action.get(action, ())) for action in actions)
        return runs - len(calls) < _LEAST_PEERS or self._stands_out(found, calls, hits, runs)

    def _stands_out(self, found: Calls, calls: Calls, hits: int, among: int) -> bool:
        usual = smoothed_rate(hits - len(found), among - len(calls))
        chance = tail_probability(len(found), len(calls), usual)
        is_more = among > len(calls) and len(found) >= _LIFT * usual * len(calls)
        return is_more and self._history.is_significant(chance, self._tried)

    def _finding(self, subject: str, named: str, found: Calls, calls: Calls) -> Finding:
        other_hits, others = len(self._hits) - len(found), len(self._history.decided) - len(calls)
        usual = f"1 in {round(others / other_hits):,}" if other_hits else f"never in {others:,}"
        is_delay, share = self._verb == "time out", len(found) / len(calls)
        error = "" if is_delay else usual_error(found)
        importance = (self._history.occasions(found) + len(found) / 4) * (0.5 + share)
        return Finding(
            kind="bottleneck" if is_delay else "pattern",
            about="failing",
            subject=subject,
            text=f"{named} {self._verb} {len(found)} times in {len(calls)}{error}; others {usual}",
            counts={"hits": len(found), "calls": len(calls), "other_hits": other_hits, "others": others},
            events=found,
            importance=2 * importance if is_delay else importance,
            confident=share >= 0.5 and not all(each.ok for each in calls[-_RECOVERED:]),
        )
