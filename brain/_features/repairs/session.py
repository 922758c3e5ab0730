"""Sets up a session's shell with the cures that are allowed."""

import os
from pathlib import Path

from brain._core.plugin import Line, Section
from brain._features.repairs.model import selections
from brain._senses import consent, files
from brain._senses.hook import prevention
from brain._senses.hosts.hooks import Hook
from brain._senses.repair.disk import project_root


def set_up(root: str, hook: Hook) -> tuple[list[str], Line] | None:
    """Append the cures to the host's file. Returns the cured lessons, and the line that stands for them."""
    path = os.environ.get(hook.setup_variable)
    if not (path and hook.session and consent.answer(hook.host, root)):
        return None
    project = project_root(hook.cwd) or hook.cwd
    allowed = [each for each in selections(root, project, hook.shell()) if each.is_allowed]
    if not allowed:
        return None
    # The note comes first: without it, a call that works only by a cure would count against its lesson.
    cured = {each.lesson: each.cure.name for each in allowed}
    prevention.note_cures(root, hook.session, prevention.cures_in_force(root, hook.session) | cured)
    # In this order a virtual environment's own `python` is found before one is stood in for it.
    cures = sorted(
        {each.cure.name: each.cure for each in allowed}.values(), key=lambda c: c.name == "python3"
    )
    file = Path(path).resolve()
    present = file.read_bytes().splitlines() if file.exists() else []
    if new := [line for cure in cures if (line := os.fsencode(cure.text)) not in present]:
        files.append_lines(file, b"\n".join(new) + b"\n")
    text = f"This session's shell is set up so that {'; '.join(cure.effect for cure in cures)}."
    return list(cured), Line(Section.LESSONS, text, "cure")
