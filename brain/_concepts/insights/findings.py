"""Run every search over a history, and say each thing once."""

from collections.abc import Collection

from brain._concepts.insights import delays, failures, hotspots, sequences
from brain._concepts.insights.history import Finding, History

_SEARCHES = (
    hotspots.hot_spots,
    failures.recurring_errors,
    failures.hidden_failures,
    failures.retries,
    failures.breakages,
    delays.delays,
    sequences.correlations,
    sequences.routines,
)
_SAME_EVENTS = 0.5  # The share of its events that makes a finding another view of the same trouble.
_SAME_SORT = {"error": "failing"}


def find(history: History, settled: Collection[str] = (), known: Collection[str] = ()) -> dict[str, Finding]:
    """The findings by id, most important first. A settled one is left out, and so are its other views."""

    def precedence(finding: Finding) -> tuple[bool, bool, bool, float]:
        """Of two views, the one that can be acted on stays, and then the one that was reported before."""
        return finding.id in settled, finding.calls_for_work, finding.id in known, finding.importance

    kept: dict[str, Finding] = {}
    shown: list[tuple[str, set[str]]] = []
    found = [finding for search in _SEARCHES for finding in search(history)]
    for finding in sorted(found, key=precedence, reverse=True):
        sort, events = _SAME_SORT.get(finding.about, finding.about), {each.id for each in finding.events}
        is_repeat = finding.id in kept or any(sort == other and _repeats(events, ids) for other, ids in shown)
        if finding.id in settled or not is_repeat:
            kept[finding.id] = finding
            shown.append((sort, events))
    ranked = sorted(kept.values(), key=lambda each: (each.calls_for_work, each.importance), reverse=True)
    return {each.id: each for each in ranked if each.id not in settled}


def _repeats(events: set[str], shown: set[str]) -> bool:
    return len(events & shown) >= _SAME_EVENTS * len(events)
