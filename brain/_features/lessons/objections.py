"""Says why a stored fix must not be passed on, and keeps the verdicts to spare each briefing the work."""

import os
import re

from brain._core.brain import OpenBrain
from brain._senses import shell
from brain._senses.events import digest

_NOTE = "objections"
_verdicts: dict[str, str] = {}  # By a digest of the rules and of what they judged, so none can be stale.
# The rules change with a release, and so do the sizes and times of their files.
_RULES = str(
    sorted(
        (file.name, file.stat().st_size, file.stat().st_mtime_ns)
        for file in os.scandir(shell.__path__[0])
        if file.is_file()
    )
)


def objection(fix: str, kind: str, summary: str) -> str:
    """Why a fix is unsafe, going by what its lesson's summary quotes of the failure, or ""."""
    if (key := digest(_RULES, fix, kind, summary)) not in _verdicts:
        from brain._senses.shell import safety

        quotes = re.match(r'(?:The host refuses )?`([^`]+)`(?: fails)?: (".*)', summary)
        failed, error = quotes.groups() if quotes else ("", "")
        said = f"The host refuses: {error}" if kind == "refused" else error
        _verdicts[key] = safety.objection(fix, failed, said)
    return _verdicts[key]


def load(brain: OpenBrain) -> None:
    """Take in the verdicts that an earlier process saved."""
    _verdicts.update(brain.local.read(_NOTE, dict[str, str]))


def save(brain: OpenBrain, fixes: list[tuple[str, str, str]]) -> None:
    """Keep the verdicts on some fixes, each given with its kind and summary."""
    verdicts = {digest(_RULES, *each): objection(*each) for each in fixes}
    if verdicts != brain.local.read(_NOTE, dict[str, str]):
        brain.local.write(_NOTE, verdicts)
