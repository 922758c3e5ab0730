"""The phrases that several findings share."""

from collections.abc import Sequence

from brain._concepts.insights.history import grouped
from brain._concepts.insights.observations import Observation
from brain._senses.text import quote


def usual_error(failures: Sequence[Observation]) -> str:
    """A clause that quotes the error which most of these share, if there is one."""
    by_error = grouped(failures, lambda each: each.errors)
    key = max(by_error, key=lambda key: len(by_error[key]), default="")
    showing = by_error.get(key, [])
    if 2 * len(showing) <= len(failures):
        return ""
    how_often = "with" if len(showing) == len(failures) else "mostly with"
    return f", {how_often} {quote(showing[-1].errors[key], 80)}"


def span(seconds: float) -> str:
    for unit, size in (("days", 86_400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:.0f} {unit}"
    return f"{seconds:.0f} s" if seconds >= 10 else f"{seconds:.2g} s"
