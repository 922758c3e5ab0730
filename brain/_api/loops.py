"""`brain.loops`."""

from __future__ import annotations

import builtins
from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import TYPE_CHECKING

from brain._api.namespace import Namespace
from brain._features.loops import changes, plugin, scan
from brain._features.loops.model import LOOPS, Loop

if TYPE_CHECKING:
    from brain._app.changes import Change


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
        from brain._features.loops.creation import open_loop

        when = self._brain.now() + expires if isinstance(expires, timedelta) else expires
        return open_loop(
            self._brain, question, anchor, words.split(",") if isinstance(words, str) else words, when
        )

    def scan(self) -> builtins.list[Change]:
        """Put the activity and the episodes since the last scan to the loops. Returns what changed."""
        from brain._app.changes import notable_changes
        from brain._features.memory.plugin import answer_loops

        brain = self._brain
        with brain.store.collect_mutations() as logged:
            scan.scan(brain)
            answer_loops(brain)
            scan.archive_quiet(brain)
        return notable_changes(brain, logged)

    def close(self, id: str, answer: str = "") -> Loop:
        """Close a loop, with its answer if there is one."""
        return changes.close(self._brain, id, answer)

    def reopen(self, id: str) -> Loop:
        """Open a finished loop again. The evidence that closed it cannot close it again."""
        return changes.reopen(self._brain, id)

    def get(self, id: str) -> Loop:
        """One loop, finished or not."""
        return plugin.shown(self._brain, self._brain.store.find(LOOPS, id))

    def list(self, *, finished: bool = False) -> builtins.list[Loop]:
        """The live loops, or the closed, merged and archived ones, oldest first."""
        found = sorted(self._brain.store.items(LOOPS, finished=finished), key=lambda loop: loop.opened_at)
        return [plugin.shown(self._brain, loop) for loop in found]
