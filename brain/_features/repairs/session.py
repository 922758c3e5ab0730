"""Sets up a session's shell with the cures that are allowed, and says so in its briefing."""

import os
from pathlib import Path

from brain._core.plugin import Line, Section
from brain._senses import consent, files
from brain._senses.hook import prevention
from brain._senses.hosts.hooks import Hook


def set_up(root: str, hook: Hook) -> None:
    """Append the cures to the file that the host runs before each command. Other hooks may use it too."""
    path = os.environ.get(hook.setup_variable)
    if not (path and hook.session and consent.answer(hook.host, root)):
        return
    from brain._features.repairs.model import selections

    allowed = [each for each in selections(root, hook.cwd, hook.call_shell()) if each.is_allowed]
    if not allowed:
        return
    # In this order a virtual environment's own `python` is found before one is stood in for it.
    cures = sorted(
        {each.cure.name: each.cure for each in allowed}.values(), key=lambda c: c.name == "python3"
    )
    file = Path(path).resolve()
    present = file.read_bytes().splitlines() if file.exists() else []
    if new := [line for cure in cures if (line := os.fsencode(cure.text)) not in present]:
        files.append_lines(file, b"\n".join(new) + b"\n")
    description = f"This session's shell is set up so that {'; '.join(cure.effect for cure in cures)}."
    prevention.note_cures(root, hook.session, {each.lesson: each.cure.name for each in allowed}, description)


def replacements(root: str, hook: Hook) -> dict[str, Line]:
    """For each lesson that is cured in a session, the one line that the briefing has in its place."""
    line = Line(Section.LESSONS, prevention.cures_described(root, hook.session), "cure")
    return dict.fromkeys(prevention.cures_in_force(root, hook.session), line)
