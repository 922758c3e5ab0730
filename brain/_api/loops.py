"""`brain.loops`."""

from __future__ import annotations

import builtins
from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import TYPE_CHECKING

from brain._api.namespace import Namespace
from brain._concepts import loops
from brain._concepts.loops import LOOPS, Loop

if TYPE_CHECKING:
    from brain._flows.changes import Change


class Loops(Namespace):
    def open(
        self,
        question: str,
        *,
        anchor: str = "",
        words: Iterable[str] = (),
        expires: datetime | timedelta | None = None,
    ) -> Loop:
        """Keep a question until the activity answers it. If it is already open, see `merged_into`."""
        from brain._concepts.loops.opening import open_loop

        when = self._mind.now() + expires if isinstance(expires, timedelta) else expires
        return open_loop(
            self._mind, question, anchor, words.split(",") if isinstance(words, str) else words, when
        )

    def scan(self) -> builtins.list[Change]:
        """Put the activity since the last scan to the loops. Returns what changed."""
        from brain._flows.changes import news

        mind = self._mind
        with mind.store.watching() as logged:
            loops.scan(mind)
        return news(mind, logged)

    def close(self, id: str, answer: str = "") -> Loop:
        """Close a loop, with its answer if there is one."""
        return loops.close(self._mind, id, answer)

    def reopen(self, id: str) -> Loop:
        """Open a finished loop again. The evidence that closed it cannot close it again."""
        return loops.reopen(self._mind, id)

    def get(self, id: str) -> Loop:
        """One loop, finished or not."""
        return loops.shown(self._mind, self._mind.store.find(LOOPS, id))

    def list(self, *, finished: bool = False) -> builtins.list[Loop]:
        """The live loops, or the closed, merged and archived ones, oldest first."""
        found = sorted(self._mind.store.items(LOOPS, finished=finished), key=lambda loop: loop.opened_at)
        return [loops.shown(self._mind, loop) for loop in found]
