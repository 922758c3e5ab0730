"""Recording a statement together with the episode that it came from."""

from collections.abc import Sequence
from datetime import datetime

from msgspec.structs import replace

from brain._concepts import episodes
from brain._concepts.episodes import EPISODES, TYPED, Draft, keeping
from brain._concepts.statements import Claim, Statement, adding
from brain._senses.errors import InputError
from brain._senses.events import digest
from brain._store.mind import Mind


def state(mind: Mind, claim: Claim, *, said_at: datetime | None = None) -> Statement:
    """Record a claim, within the caller's transaction if there is one.

    Returns the statement that stands for it, which may be a known or a rejected one. A claim that names no
    episode gets one of its own. `said_at` is the time of its episode, and saves looking that up.
    """
    if not claim.episode:
        return _typed(mind, claim, said_at or mind.now())
    entry = mind.store.find(EPISODES, claim.episode)
    if entry.state != "kept":
        raise InputError(f"Episode {entry.id} was forgotten, so nothing can be taken from it.")
    if said_at is None and (episode := episodes.read(mind, [entry.id]).get(entry.id)):
        said_at = episode.ts
    return adding.add(
        mind, adding.drafted(replace(claim, episode=entry.id), said_at or mind.now(), mind.now())
    )


def keep_with_claims(
    mind: Mind, draft: Draft, claims: Sequence[Claim]
) -> tuple[keeping.Kept, list[Statement]]:
    """Keep an episode and what it says: all of that, or nothing."""
    episode = keeping.prepare(draft, mind.now())
    with mind.transaction():
        [kept] = keeping.keep_all(mind, [episode], refused=keeping.forgotten_texts(mind))
        taken = () if kept.outcome == "forgotten" else claims
        return kept, [state(mind, replace(claim, episode=kept.id), said_at=episode.ts) for claim in taken]


def _typed(mind: Mind, claim: Claim, said_at: datetime) -> Statement:
    with mind.transaction() as tx:
        new = adding.drafted(claim, said_at, tx.now)
        id = digest(TYPED, new.id, new.valid_at, said_at)
        while mind.store.get(EPISODES, id):  # Typing it again is saying it again, even within a second.
            id = digest(id)
        added = adding.add(mind, replace(new, episode=id), has_source=False)
        if added.episode == id:
            episodes.keep(
                mind, Draft(id=id, text=new.text, ts=said_at, speaker=new.asserted_by, source=TYPED)
            )
        return added
