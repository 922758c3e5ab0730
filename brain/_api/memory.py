"""`brain.memory`."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from brain._api.namespace import Namespace, several
from brain._features.memory.episodes import index
from brain._features.memory.model import EPISODES, Claim, Draft, Episode, Statement
from brain._senses.errors import InputError

if TYPE_CHECKING:
    from brain._app.forget import Forgotten
    from brain._features.memory.episodes.storage import Kept
    from brain._features.memory.recall.hits import Hit
    from brain._features.memory.remember import Remembered


class Memory(Namespace):
    def ingest(self, episodes: Iterable[Mapping[str, Any]], *, revive: bool = False) -> Remembered:
        """Keep episodes: dicts with `text`, and any of id, ts, session, speaker, agent, source and labels.

        If one is invalid, none is kept. With `revive`, even those that were forgotten are.
        """
        from brain._features.memory import remember

        return remember.remember(self._brain, remember.from_records(self._brain, episodes), revive=revive)

    def add(
        self, episode: Mapping[str, Any], statements: Iterable[Mapping[str, Any]] = ()
    ) -> tuple[Kept, list[Statement]]:
        """Keep one episode with the unconfirmed statements in it, each a dict: all of that, or nothing."""
        from brain._features.memory.statements.claims import keep_with_claims

        try:
            draft, claims = msgspec.convert((episode, list(statements)), tuple[Draft, list[Claim]])
        except msgspec.ValidationError as error:
            raise InputError(f"That is not an episode with its statements: {error}.") from None
        return keep_with_claims(self._brain, draft, claims)

    def remember(
        self,
        *paths: str | Path,
        transcripts: bool = False,
        ts: datetime | None = None,
        session: str = "",
        speaker: str = "",
        source: str = "",
        labels: Sequence[str] = (),
        revive: bool = False,
    ) -> Remembered:
        """Keep what is new in files and folders, and with `transcripts` the messages that were imported.

        The labels are added to every episode, and the other fields to those that lack them.
        """
        from brain._features.memory import remember

        brain = self._brain
        shared = Draft(
            text="", ts=ts, session=session, speaker=speaker, source=source, labels=several(labels)
        )
        messages = remember.from_transcripts(brain, shared) if transcripts else ()
        return remember.remember(
            brain, chain(remember.from_paths(brain, paths, shared), messages), revive=revive
        )

    def recall(
        self,
        query: str,
        limit: int | None = None,
        *,
        budget: int | None = None,
        labels: Sequence[str] = (),
        as_of: datetime | None = None,
        known_at: datetime | None = None,
    ) -> list[Hit]:
        """The best answers first, within `limit` hits and `budget` tokens.

        `as_of` asks what was true then, and `known_at` what the brain believed then.
        """
        from brain._features.memory.episodes.search import Scope
        from brain._features.memory.recall.search import recall

        return recall(
            self._brain, query, Scope(until=as_of, known_at=known_at, labels=several(labels)), limit, budget
        )

    def get(self, id: str) -> Episode:
        """One episode, whole."""
        id = self._brain.store.find(EPISODES, id).id
        if episode := index.read(self._brain, [id]).get(id):
            return episode
        raise InputError(f"The text of episode {id} is gone: it was forgotten, or deleted from its file.")

    def forget(self, *ids: str) -> Forgotten:
        """Remove episodes' text from the files and the index, and retire what came from them."""
        from brain._app.forget import forget

        return forget(self._brain, ids)
