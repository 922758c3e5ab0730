"""Recording the standing preferences in the user's own words as statements."""

from collections.abc import Iterable

from msgspec.structs import replace

from brain._concepts import episodes
from brain._concepts.episodes import EPISODES, Draft, Episode
from brain._concepts.guidelines.standing import standing_preferences
from brain._concepts.statements import Claim
from brain._flows.memory import asserting
from brain._store.activity import Event
from brain._store.mind import Mind

_EXCERPT = "excerpt"  # The label of an episode that holds only the rules of a prompt.


def claims_in(episode: Episode | Draft) -> list[Claim]:
    """What the rules take from an episode."""
    if episode.speaker.lower() != "user" or episode.source == episodes.TYPED:
        return []
    found = standing_preferences(episode.text)
    return [Claim(text=each.text, aspect=each.aspect, episode=episode.id) for each in found]


def note_prompts(mind: Mind, prompts: Iterable[Event]) -> None:
    """Only the sentences that state a preference leave `local/`, as the episode behind their statements."""
    drafts = (
        Draft(
            id=each.id, text=each.text, ts=each.ts, session=each.session, speaker="user", source=each.source
        )
        for each in prompts
    )
    if found := [(draft, claims) for draft in drafts if (claims := claims_in(draft))]:
        with mind.transaction():
            for draft, claims in found:
                if mind.store.get(EPISODES, draft.id) is None:
                    sentences = "\n".join(claim.text for claim in claims)
                    episodes.keep(mind, replace(draft, text=sentences, labels=(_EXCERPT,)))
                    _state(mind, claims, draft)


def note_episodes(mind: Mind, ids: list[str]) -> None:
    # An excerpt was read in its prompt, and out of it the same words could read as more rules.
    whole = (each for each in episodes.read(mind, ids).values() if _EXCERPT not in each.labels)
    if found := [(each, claims) for each in whole if (claims := claims_in(each))]:
        with mind.transaction():
            for episode, claims in found:
                _state(mind, claims, episode)


def _state(mind: Mind, claims: list[Claim], episode: Episode | Draft) -> None:
    entry = mind.store.get(EPISODES, episode.id)
    if entry and entry.state == "kept":
        for claim in claims:
            asserting.state(mind, claim, said_at=episode.ts)
