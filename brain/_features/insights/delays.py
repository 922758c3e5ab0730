"""Findings about time: a run unlike the others, an action that has slowed, and where the waiting goes."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import median

from brain._features.insights.history import Finding, History, span
from brain._features.insights.observations import Observation

Timed = tuple[Observation, float]

_LEAST_RECORD = 5  # Runs that it takes to know what is usual.
_LATELY = 3  # Runs that it takes to show a change.
_NOTICED = 5  # Seconds. Nobody minds less, whatever the ratio.
_COSTLY = 60  # Seconds.
_MAX_CHANCE = 0.002  # A streak of slow runs that is likelier than this is no change.


def delays(history: History) -> Iterator[Finding]:
    """The findings about how long calls take, and about the waits between linked events."""
    factor = history.settings.slow_factor
    for timings in (_durations(history), _waits(history)):
        for name, runs in timings.items():
            if finding := _slowed(name, runs, factor) or _outliers(name, runs, factor):
                yield finding
        yield from _time_sinks(timings, factor)


def _durations(history: History) -> dict[str, list[Timed]]:
    timings = defaultdict(list)
    for each in history.all:
        if each.seconds is not None:
            timings[f"`{each.action}`"].append((each, each.seconds))
    return timings


def _waits(history: History) -> dict[str, list[Timed]]:
    """The time from an event to one that names it as its `ref`."""
    by_id, timings = {each.id: each for each in history.all}, defaultdict(list)
    for each in history.all:
        if (cause := by_id.get(each.ref)) and each.at > cause.at:
            timings[f"the wait from `{cause.action}` to `{each.action}`"].append((each, each.at - cause.at))
    return timings


def _slowed(name: str, runs: Sequence[Timed], factor: float) -> Finding | None:
    """A finding if every one of the latest runs is slow.

    A lasting change needs only half the factor of a single run.
    """
    if len(runs) < _LEAST_RECORD + _LATELY:
        return None
    usual = median(seconds for _, seconds in runs[: max(_LEAST_RECORD, len(runs) // 3)])
    limit = max(usual * max(factor / 2, 1), usual + _NOTICED)
    last_quick = max((at for at, (_, seconds) in enumerate(runs) if seconds <= limit), default=-1)
    before, lately = runs[: last_quick + 1], runs[last_quick + 1 :]
    if len(lately) < _LATELY or len(before) < _LEAST_RECORD:
        return None
    # Where slow runs have always been common, a few in a row are no change.
    chance = ((sum(seconds > limit for _, seconds in before) + 0.5) / len(before)) ** len(lately)
    if chance > _MAX_CHANCE:
        return None
    now = median(seconds for _, seconds in lately)
    return Finding(
        kind="bottleneck",
        about="slow",
        subject=name,
        text=f"{name} has slowed to {span(now)} in its last {len(lately)} runs; "
        f"the {len(before)} before took {span(usual)}",
        counts={
            "hits": len(lately),
            "before": len(before),
            "seconds": round(now),
            "usual_seconds": round(usual),
        },
        events=[each for each, _ in lately],
        importance=12 + len(lately),
        confident=(now - usual) * len(lately) >= _COSTLY,
    )


def _outliers(name: str, runs: Sequence[Timed], factor: float) -> Finding | None:
    """A finding if a few runs are slower than all the rest by a wide gap."""
    if len(runs) <= _LEAST_RECORD:
        return None
    ordered = sorted(seconds for _, seconds in runs)
    few = max(len(runs) // 10, 1)
    gaps = zip(ordered[-few - 1 :], ordered[-few:], strict=False)
    limit = next((fast for fast, slow in gaps if slow >= max(factor * fast, fast + _NOTICED)), None)
    if limit is None:
        return None
    slow, usual = [each for each, seconds in runs if seconds > limit], median(ordered)
    took = f"{span(ordered[-1])} once" if len(slow) == 1 else f"up to {span(ordered[-1])} {len(slow)} times"
    return Finding(
        kind="anomaly",
        about="slow",
        subject=name,
        text=f"{name} took {took} in {len(runs)} runs; it usually takes {span(usual)}",
        counts={
            "hits": len(slow),
            "calls": len(runs),
            "seconds": round(ordered[-1]),
            "usual_seconds": round(usual),
        },
        events=slow,
        importance=6 + 3 * len(slow),
        confident=len(runs) > 2 * _LEAST_RECORD and ordered[-1] >= max(2 * factor * usual, usual + _COSTLY),
    )


def _time_sinks(timings: dict[str, list[Timed]], factor: float) -> Iterator[Finding]:
    """Findings for what is always far slower than the rest, and takes a large share of all the time.

    They call for no work, since a test suite or a build simply takes its time.
    """
    total = sum(seconds for runs in timings.values() for _, seconds in runs)
    for name, runs in timings.items():
        spent = sum(seconds for _, seconds in runs)
        if len(runs) < _LATELY or spent < max(total / 4, _COSTLY):
            continue
        others = [seconds for other, rest in timings.items() if other != name for _, seconds in rest]
        usual = median(seconds for _, seconds in runs)
        if len(others) >= _LEAST_RECORD and usual >= max(factor * median(others), _NOTICED):
            yield Finding(
                kind="bottleneck",
                about="slow",
                subject=name,
                text=f"{name} takes {span(usual)} a time, and its {len(runs)} runs are "
                f"{spent / total:.0%} of all the time measured; others take {span(median(others))}",
                counts={"hits": len(runs), "seconds": round(spent), "all_seconds": round(total)},
                events=[each for each, _ in runs],
                importance=20 * spent / total,
            )
