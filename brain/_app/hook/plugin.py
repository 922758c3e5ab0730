"""Compiling the lines from which a prompt is answered."""

from collections.abc import Iterator
from typing import Any

from brain._app import briefing
from brain._app.hook import relevance
from brain._app.intake.plugin import HostSettings
from brain._core.brain import OpenBrain
from brain._core.plugin import Line, Plugin, Section
from brain._features.loops.model import LOOPS
from brain._features.memory import model
from brain._senses.text import one_line, quote

_LONGEST_ITEM = 1_000
_MOST_STATEMENTS = 2_000  # The newest. A person is waiting, and `recall` finds the rest.


def publish(brain: OpenBrain) -> dict[str, Any]:
    """Bring the compiled file up to date, and return its content. Some lines also change with the day."""
    brain.store.index()  # Catching up may rewrite the files that are stamped next.
    root = str(brain.root)
    before, basis = relevance.load(root), {**relevance.stamps(root), "day": str(brain.now().date())}
    if basis.items() <= before.items():
        return before
    known = {line.id: line for line in [*_unbriefed(brain), *briefing.lines_of(brain)] if line.id}
    chosen = [line for line in known.values() if len(line.text) <= _LONGEST_ITEM]
    lines = [{"id": line.id, "kind": line.kind, "text": _bullet(line)} for line in chosen]
    words = before if lines == before.get("lines") else relevance.index([line.text for line in chosen])
    settings = brain.settings(HostSettings)
    compiled = (
        words | basis | {"lines": lines, "most": settings.prompt_items, "likeness": settings.prompt_likeness}
    )
    if not brain.dry:
        relevance.save(root, compiled)
    return compiled


def _unbriefed(brain: OpenBrain) -> Iterator[Line]:
    """Lines for open loops and statements, which are worth saying only when their subject comes up."""
    for loop in brain.store.items(LOOPS):
        yield Line(
            Section.LOOPS, f"Open question {loop.id[:6]}: {quote(loop.question, 200)}", "loop", loop.id
        )
    for statement in model.current(brain)[-_MOST_STATEMENTS:]:
        # A preference that was only overheard waits in the inbox, and must not get in this way.
        if statement.confirmed or statement.aspect in model.SPLIT_ASPECTS:
            yield Line(Section.LOOPS, quote(statement.text, 300), "statement", statement.id)


def _bullet(line: Line) -> str:
    voice = "from the user" if line.section == Section.INSTRUCTIONS else "observed"
    return f"- {line.kind.capitalize()}, {voice}: {one_line(line.text, _LONGEST_ITEM)}"


PLUGIN = Plugin(write_derived=publish)
