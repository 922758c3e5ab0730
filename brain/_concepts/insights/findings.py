"""Run every search over a history, and say each thing once."""

from collections.abc import Collection

from brain._concepts.insights import delays, failures, hotspots, sequences
from brain._concepts.insights.history import Finding, History
from brain._senses.events import digest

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
_SAME_EVENTS = 0.5
# Findings in one of these sets can be two views of one trouble.
_VIEWS = {"error": "failing"}


def identify(finding: Finding) -> str:
    return digest("insight", finding.about, finding.subject)


def find(history: History, settled: Collection[str] = (), known: Collection[str] = ()) -> dict[str, Finding]:
    """The findings by id, most important first. A settled one is left out, and so are its other views."""
    found = [(identify(finding), finding) for search in _SEARCHES for finding in search(history)]
    # Of two views, the one that can be acted on stays, and then the one that has been reported before.
    found.sort(
        key=lambda pair: (pair[0] in settled, _calls_for_work(pair[1]), pair[0] in known, pair[1].importance),
        reverse=True,
    )
    kept: dict[str, Finding] = {}
    shown: list[tuple[str, set[str]]] = []
    for id, finding in found:
        view, events = _VIEWS.get(finding.about, finding.about), {each.id for each in finding.events}
        if id in settled or not (
            id in kept or any(view == other and _repeats(events, theirs) for other, theirs in shown)
        ):
            kept[id] = finding
            shown.append((view, events))
    ranked = sorted(
        kept.items(), key=lambda pair: (_calls_for_work(pair[1]), pair[1].importance), reverse=True
    )
    return {id: finding for id, finding in ranked if id not in settled}


def _calls_for_work(finding: Finding) -> bool:
    return finding.confident and finding.kind in ("anomaly", "bottleneck")


def _repeats(events: set[str], shown: set[str]) -> bool:
    return len(events & shown) >= _SAME_EVENTS * len(events)
