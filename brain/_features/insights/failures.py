"""Findings about what fails: errors that come back, retries, and what has stopped working."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from brain._features.insights.history import Finding, History, grouped, smoothed_rate, span, usual_error
from brain._features.insights.observations import Observation
from brain._senses.text import count, quote

_LEAST_OCCASIONS = 3
_SELDOM, _OFTEN = 0.03, 0.25  # Shares of an action's chains.
_LEAST_RECORD = 10  # Runs that it takes to know what is usual.


def recurring_errors(history: History) -> Iterator[Finding]:
    """Findings for errors that came back on separate occasions, and that no lesson explains."""
    for key, found in grouped(history.with_errors, lambda each: each.errors).items():
        action, times = Counter(each.action for each in found).most_common(1)[0]
        occasions = history.occasions(found)
        # Anyone who looks around guesses a path wrongly now and then.
        least = _LEAST_OCCASIONS if action else _LEAST_OCCASIONS + 1
        if occasions >= least and key not in history.provoked and not _is_explained(history, found):
            error = quote(found[-1].errors[key], 100)
            origin = _origin(action, times, len(found))
            yield Finding(
                kind="pattern",
                about="error",
                subject=key,
                text=f"{error} came up {len(found)} times on {occasions} occasions{origin}",
                counts={"hits": len(found), "occasions": occasions},
                events=found,
                importance=1.5 * occasions + len(found) / 4,
                confident=occasions >= 2 * _LEAST_OCCASIONS,
            )


def _is_explained(history: History, found: Sequence[Observation]) -> bool:
    latest = found[-_LEAST_RECORD:]  # A lesson names only its latest failures.
    return 2 * sum(each.id in history.explained for each in latest) > len(latest)


def _origin(action: str, times: int, total: int) -> str:
    if not action or 2 * times <= total:
        return ""
    return f", {'all' if times == total else 'mostly'} from `{action}`"


def hidden_failures(history: History) -> Iterator[Finding]:
    """A finding if a pipe or a later command hid a failure's status on several occasions."""
    found = [each for each in history.failures if each.hidden]
    if (occasions := history.occasions(found)) >= _LEAST_OCCASIONS:
        action, times = Counter(each.action for each in found).most_common(1)[0]
        yield Finding(
            kind="pattern",
            about="hiding",
            subject="hidden failures",
            text=f"{len(found)} of {len(history.failures)} failures were reported as successes, "
            f"because a pipe or a later command hid the status; {times} from `{action}`",
            counts={"hits": len(found), "failures": len(history.failures)},
            events=found,
            importance=occasions,
        )


def retries(history: History) -> Iterator[Finding]:
    """Actions that fail again and again within one chain."""
    least = history.settings.retries
    for action, calls in history.by_action.items():
        if sum(not each.ok for each in calls) < least:
            continue
        chains = grouped(calls, lambda each: (history.chain_of[each.id],)).values()
        stuck = [run for chain in chains for run in _failing_runs(chain) if len(run) >= least]
        found = sorted((each for run in stuck for each in run), key=lambda each: each.at)
        # Now and then it takes a few goes to make a test pass. That is work, and not a fault.
        worst, share = max(map(len, stuck), default=0), len(stuck) / len(chains)
        if len(found) <= least or (share < _SELDOM and worst < 2 * least):
            continue
        lost = sum(run[-1].at - run[0].at for run in stuck)
        shortest = min(map(len, stuck))
        how = f"{worst} times in a row" if shortest == worst else f"{shortest} to {worst} times in a row"
        error = usual_error(found)
        is_long = worst >= 2 * least and bool(error)
        is_common = share >= _OFTEN and len(found) >= 2 * least - 1
        yield Finding(
            kind="bottleneck",
            about="failing",
            subject=action,
            text=f"`{action}` failed {how} in {len(stuck)} of {count(len(chains), 'chain')} of work"
            f"{error}; the retries took {span(lost)}",
            counts={"hits": len(found), "stuck": len(stuck), "chains": len(chains), "worst": worst},
            events=found,
            importance=2 * len(stuck) + len(found) / 3,
            confident=is_long or is_common,
        )


def breakages(history: History) -> Iterator[Finding]:
    """Actions that used to work, and whose latest runs do not."""
    tried = sum(len(calls) > _LEAST_RECORD for calls in history.by_action.values())
    for action, calls in history.by_action.items():
        if calls[-1].ok or len(calls) <= _LEAST_RECORD:
            continue
        found = _failing_runs(calls)[-1]
        before = calls[: -len(found)]
        worked = sum(bool(each.ok) for each in before)
        chance = smoothed_rate(len(before) - worked, len(before)) ** len(found)
        if len(before) >= _LEAST_RECORD and history.is_significant(chance, 1):
            lately = f"its last {len(found)} runs" if len(found) > 1 else "its last run"
            yield Finding(
                kind="anomaly",
                about="failing",
                subject=action,
                text=f"`{action}` failed on {lately}{usual_error(found)}; before that it worked "
                f"{worked} times in {len(before)}",
                counts={"hits": len(found), "worked": worked, "before": len(before)},
                events=found,
                importance=5 * min(len(found), 4) - 2,
                confident=len(found) >= history.settings.retries and history.is_significant(chance, tried),
            )


def _failing_runs(calls: Sequence[Observation]) -> list[list[Observation]]:
    return [list(run) for ok, run in groupby(calls, key=lambda each: each.ok) if not ok]
