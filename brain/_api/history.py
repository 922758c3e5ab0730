"""`brain.history`: the log, and what can be done with it."""

from __future__ import annotations

from collections.abc import Callable
from datetime import datetime
from typing import TYPE_CHECKING

from brain._api.namespace import Namespace
from brain._app import tick
from brain._app.history import stories, undo
from brain._store.verify import Verdict, verify

if TYPE_CHECKING:
    from brain._app.changes import Change
    from brain._app.history.sync import Outgoing, Synced
    from brain._app.redaction.steps import Redacted
    from brain._store.mutation import Mutation


class History(Namespace):
    def log(
        self, id: str | None = None, *, since: datetime | None = None, type: str | None = None
    ) -> list[Mutation]:
        """The mutations, oldest first: all of them, those of one item, or the batch of one mutation."""
        return stories.entries(self._brain, id, since, type)

    def summary(
        self, id: str | None = None, *, since: datetime | None = None, type: str | None = None
    ) -> stories.Summary:
        """What the same mutations learned, changed and forgot."""
        return stories.summary(self._brain, self.log(id, since=since, type=type))

    def why(self, id: str) -> stories.Story:
        """Any item's story, from its evidence to today."""
        return stories.story(self._brain, id)

    def undo(self, id: str | None = None) -> list[Change]:
        """Reverse the latest batch, the batch of a mutation, or the latest batch that changed an item."""
        return undo.undo(self._brain, id)

    def verify(self) -> Verdict:
        """Check the log's hashes, and that it replays to the files."""
        from brain._features.memory.episodes import storage

        verdict = verify(self._brain.store)
        if verdict.ok:
            verdict.warnings += storage.differences(self._brain)
        return verdict

    def rebuild(self) -> list[str]:
        """Rewrite the files from the whole log, keeping hand edits. Returns those that changed."""
        changed = self._brain.store.rebuild()
        tick.write_derived(self._brain)
        return changed

    def redact(self, text: str, *, before: Callable[[Redacted], object] | None = None) -> Redacted:
        """Remove a text from the files, the log and git. `before` is told where it is, and may raise."""
        from brain._app.redaction.steps import redact

        return redact(self._brain, text, before)

    def sync(
        self, remote: str | None = None, *, before_first_push: Callable[[Outgoing], object] | None = None
    ) -> Synced:
        """Commit, fetch, merge and push. `before_first_push` is told what will be sent, and may raise."""
        from brain._app.history.sync import sync

        return sync(self._brain, remote, before_first_push)
