"""Findings about order: what follows what across sources, and steps that are always taken together."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from heapq import nlargest
from itertools import groupby

from brain._features.insights.history import Finding, History, grouped, span, tail_probability
from brain._features.insights.observations import Observation

Happening = tuple[str, str, bool]  # A source, an action, and whether it failed.

_LEAST_TIMES = 4
_MOST_FOLLOWERS = 40  # Bounds the work in a flood of events.
_STEPS = 3
_MOST_ROUTINES = 2  # The rest are variations on these.


def correlations(history: History) -> Iterator[Finding]:
    """Findings for one thing that is soon followed by another from a different source.

    It must happen more often than if the same events were dealt out over the same moments at random. So two
    things do not go together merely because both happen in working hours.
    """
    gap = history.settings.chain_minutes * 60
    happenings = [_happening(each) for each in history.all]
    times, totals = [each.at for each in history.all], Counter(happenings)
    common = {happening for happening, total in totals.items() if total >= _LEAST_TIMES}
    for first, starts in _spaced_occurrences(happenings, times, common, gap).items():
        candidates = {then for then in common if then[0] != first[0] and not _is_echo(first, then)}
        if len(starts) < _LEAST_TIMES or not candidates:
            continue
        windows = [
            range(at + 1, min(bisect_right(times, times[at] + gap), at + 1 + _MOST_FOLLOWERS))
            for at in starts
        ]
        followers = defaultdict(list)
        for window in windows:
            for then, at in {happenings[at]: at for at in reversed(window)}.items():
                followers[then].append(history.all[at])
        for then, found in followers.items():
            if then in candidates and len(found) >= max(_LEAST_TIMES, len(starts) / 2):
                share = totals[then] / (len(times) - 1)
                usual = sum(1 - (1 - share) ** len(window) for window in windows) / len(windows)
                if history.is_significant(
                    tail_probability(len(found), len(starts), usual), len(common) * len(candidates)
                ):
                    yield _correlation(first, then, found, len(starts), usual, gap)


def _happening(each: Observation) -> Happening:
    return each.source, each.action, each.ok is False


def _spaced_occurrences(
    happenings: Sequence[Happening], times: Sequence[float], common: set[Happening], gap: float
) -> dict[Happening, list[int]]:
    """Where each happens, leaving out repeats whose windows would overlap and so count one follower twice."""
    starts: dict[Happening, list[int]] = defaultdict(list)
    for at, happening in enumerate(happenings):
        if happening in common and (not starts[happening] or times[at] - times[starts[happening][-1]] > gap):
            starts[happening].append(at)
    return starts


def _is_echo(first: Happening, then: Happening) -> bool:
    """Whether a pair is only a commit and the work around it, which is one thing seen twice."""
    _, action, failed = then
    return action == "commit" or (first[1] == "commit" and action.startswith(("git ", "gh ")) and not failed)


def _correlation(
    first: Happening, then: Happening, found: Sequence[Observation], times: int, usual: float, gap: float
) -> Finding:
    before, after = (
        f"`{action}`{' failing' if failed else ''} ({source})" for source, action, failed in (first, then)
    )
    return Finding(
        kind="correlation",
        about="following",
        subject=f"{before}, then {after}",
        text=f"{before} is followed within {span(gap)} by {after} {len(found)} times in {times}; "
        f"chance would give {usual * times:.1f}",
        counts={"hits": len(found), "times": times},
        events=found,
        importance=3 * len(found) if then[2] else min(2 * len(found), 16),
        confident=True,
    )


def routines(history: History) -> Iterator[Finding]:
    """Commands that keep being run in one order, which a script could do."""
    return iter(nlargest(_MOST_ROUTINES, _routines(history), key=lambda finding: finding.counts["occasions"]))


def _routines(history: History) -> Iterator[Finding]:
    runs = defaultdict(list)
    for chain in history.chains:
        worked = (each for each in chain if each.kind == "command" and each.ok)
        steps = [next(same) for _, same in groupby(worked, lambda each: each.action)]
        for first, second, third in zip(steps, steps[1:], steps[2:], strict=False):
            runs[first.action, second.action, third.action].append((first, second, third))
    totals = grouped(history.all, lambda each: (each.action,))
    for actions, found in runs.items():
        if len(found) <= _LEAST_TIMES or len(set(actions)) < _STEPS:
            continue
        starts, seconds, thirds = (len(totals[action]) for action in actions)
        chance = tail_probability(len(found), starts, seconds * thirds / len(history.all) ** 2)
        occasions = history.occasions(first for first, _, _ in found)
        if occasions >= _LEAST_TIMES and history.is_significant(chance, len(runs)):
            order = ", then ".join(f"`{action}`" for action in actions)
            yield Finding(
                kind="pattern",
                about="order",
                subject=", ".join(sorted(actions)),
                text=f"{order} ran in this order {len(found)} times on {occasions} occasions; "
                "one script could do it",
                counts={"hits": len(found), "occasions": occasions},
                events=sorted((each for run in found for each in run), key=lambda each: each.at),
                importance=min(occasions / 2, 6),
            )
