"""Whether the agent that made a call had been told of a lesson by then."""

from datetime import datetime
from pathlib import Path

from brain._senses import told
from brain._store.activity import Event

_Marks = dict[tuple[str, str], list[tuple[datetime, str | None]]]


class Hearing:
    def __init__(self, root: Path) -> None:
        self._root = str(root)
        self._sessions: dict[str, _Marks] = {}

    def was_told(self, lesson: str, event: Event) -> bool:
        """A reminder that came with this very call reached the agent only after it had run."""
        marks = (
            mark for each in (event.session, "") for mark in self._marks(each).get((lesson, event.agent), ())
        )
        return any(when <= event.ts and call != event.id for when, call in marks)

    def _marks(self, session: str) -> _Marks:
        if session not in self._sessions:
            marks = self._sessions[session] = {}
            for mark in told.marks(self._root, session):
                heard = (datetime.fromisoformat(mark["ts"]), mark["call"])
                marks.setdefault((mark["lesson"], mark["agent"] or ""), []).append(heard)
        return self._sessions[session]
