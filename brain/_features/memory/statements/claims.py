"""Recording a statement together with the episode that it came from."""

from collections.abc import Sequence
from datetime import datetime

from msgspec.structs import replace

from brain._core.brain import OpenBrain
from brain._features.memory.episodes import index, storage
from brain._features.memory.model import EPISODES, STATEMENT_SOURCE, Claim, Draft, Statement
from brain._features.memory.statements import creation
from brain._senses.errors import InputError
from brain._senses.events import digest


def record_claim(brain: OpenBrain, claim: Claim, *, said_at: datetime | None = None) -> Statement:
    """Record a claim, within the caller's transaction if there is one.

    Returns the statement that stands for it, which may be a known or a rejected one. A claim that names no
    episode gets one of its own. `said_at` is the time of its episode, and saves looking that up.
    """
    if not claim.episode:
        return _record_without_source(brain, claim, said_at or brain.now())
    entry = brain.store.find(EPISODES, claim.episode)
    if entry.state != "kept":
        raise InputError(f"Episode {entry.id} was forgotten, so nothing can be taken from it.")
    if said_at is None and (episode := index.read(brain, [entry.id]).get(entry.id)):
        said_at = episode.ts
    return creation.add(
        brain, creation.statement_from(replace(claim, episode=entry.id), said_at or brain.now(), brain.now())
    )


def keep_with_claims(
    brain: OpenBrain, draft: Draft, claims: Sequence[Claim]
) -> tuple[storage.Kept, list[Statement]]:
    """Keep an episode and what it says: all of that, or nothing."""
    episode = storage.prepare(draft, brain.now())
    with brain.transaction():
        [kept] = storage.keep_all(brain, [episode], refused=storage.forgotten_texts(brain))
        taken = () if kept.outcome == "forgotten" else claims
        return kept, [
            record_claim(brain, replace(claim, episode=kept.id), said_at=episode.ts) for claim in taken
        ]


def _record_without_source(brain: OpenBrain, claim: Claim, said_at: datetime) -> Statement:
    with brain.transaction() as tx:
        new = creation.statement_from(claim, said_at, tx.now)
        id = digest(STATEMENT_SOURCE, new.id, new.valid_at, said_at)
        while brain.store.get(EPISODES, id):  # Typing it again is saying it again, even within a second.
            id = digest(id)
        added = creation.add(brain, replace(new, episode=id), has_source=False)
        if added.episode == id:
            storage.keep(
                brain,
                Draft(id=id, text=new.text, ts=said_at, speaker=new.asserted_by, source=STATEMENT_SOURCE),
            )
        return added
