"""Finds the lasting preferences in a prompt or an episode, and records them as statements."""

import re
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from msgspec.structs import replace

from brain._core.brain import OpenBrain
from brain._features.guidelines import cues
from brain._features.guidelines import grammar as g
from brain._features.guidelines.repeats.clauses import LONGEST_MESSAGE, typed_lines
from brain._features.memory.episodes import index, storage
from brain._features.memory.model import EPISODES, STATEMENT_SOURCE, Claim, Draft, Episode
from brain._features.memory.statements import claims as statement_claims
from brain._store.event import Event

# In a longer prompt, a sentence that only sounds general is usually part of a specification.
SHORT_PROMPT = 240
MORE_IN_A_LONG_PROMPT = 3
LONGEST_SENTENCE = 400


# Wraps an order without changing it: "make sure you always…", "I want you to never…".
_ASKING = re.compile(
    r"(?:(?:make|be) sure (?:to|that you|you)|i(?: want|'d like| would like| need) you to"
    r"|(?:can|could) you (?:remember|note|(?:update|add to|note in) \S+) that"
    r"|let'?s(?= always| never| agree)"
    r"|(?:can|could|would|will) (?:you|we)(?= (?:please )?(?:always|never|stop|make it a rule)))"
    r"(?: please)? "
)
_QUESTION = re.compile(
    r".*\?\W*$|(?:why|what|what's|how|where|which|who|is|are|does|did|should|shall|can|could|would)\b"
    r"|do (?:we|you|i|they)\b"
)

_I = r"(?:^|, (?:so |but |and )?)i"

_HEADING = re.compile(r"^#+ .*", re.MULTILINE)
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)\s+")
# An order for the task at hand, before a rule: "fix the cart, and always lint". It stays private.
_TASK_FIRST = re.compile(
    rf"^(?:{g.MAKING}|fix|show|change) (?:the|an?|this) [^,]*?(?:, (?:and|but) (?={g.ACT})|,? (?:and|but) "
    rf"(?=always|never|{g.NOT}))",
    re.IGNORECASE,
)
_REFERS_BACK = re.compile(r"\b(?:do|doing) (?:that|this|it)\b|\b(?:that|this) way\b")

_EXCERPT = "excerpt"  # The label of an episode that holds only the rules of a prompt.


class LastingPreference(NamedTuple):
    """A sentence that states a rule or a taste, and which of the two it is."""

    aspect: Literal["directive", "preference"]
    text: str


_OPENERS = re.compile(rf"(?:[\W\d]{{0,4}}{g.OPENER}[\s,:!.-]+){{0,5}}(?:[-*•\"“]|\d+[.)])?\s*")
_TEMPORARY_OR_UNSURE = re.compile(rf"\b(?:{g.FOR_NOW}|{g.DOUBT})")
_PREFERENCE = re.compile(
    rf"{_I} {g.DEGREE}{g.LIKING} (?:{g.BARE}|(?:not |it )?(?:to (?!say)|when |if )|you |that (?:we|you) )"
    rf"|{_I} {g.DEGREE}(?:dislike|despise|detest|loathe|avoid|refuse|follow|adhere|can'?t stand)\b"
    rf"|{_I} {g.DEGREE}prefer .* over |^i like my |^i'd rather .* than "
    rf"|{_I}(?: have|'ve got) (?:\S+ ){{0,4}}{g.LEANING}"
    rf"|{_I}(?:'m| am|m) {g.DEGREE}{g.INCLINED}"
    rf"|^i (?:{g.USUALLY}|only) (?:want|expect|{g.LIKING}|{g.MANNER}|buy|wear|eat|watch|read|listen|play)"
    r"|^i(?:'d| would) (?:much |really )?(?:rather|prefer(?: that| if| it if)?) you\b"
    r"|^my (?:\w+ )?(?:preference|preferred)\b|\b(?:important|matters) to me\b"
)


def lasting_preferences(prompt: str) -> list[LastingPreference]:
    """The sentences of a prompt that state a lasting preference or rule, in the user's own words."""
    if len(prompt) > LONGEST_MESSAGE:  # Mostly pasted, and its rules are someone else's.
        return []
    found = []
    previous = ""
    for sentence in _sentences(prompt):
        sentence = _TASK_FIRST.sub("", sentence[_opening(sentence) :])
        plain = sentence.lower().replace("’", "'")
        if asking := _ASKING.match(plain):
            sentence, plain = (text[asking.end() :].rstrip("?") for text in (sentence, plain))
        if aspect := _aspect(plain, short=len(prompt) <= SHORT_PROMPT):
            # What the agent did is part of the rule. Any other sentence may be private.
            leans = _REFERS_BACK.search(plain) and previous.lower().startswith(("you ", "you'", "you’"))
            whole = f"{previous} {sentence}" if leans else sentence
            found.append(LastingPreference(aspect, whole))
        previous = sentence
    return found


def _sentences(prompt: str) -> Iterator[str]:
    for line in typed_lines(prompt):
        yield from (sentence for sentence in _SENTENCE_END.split(line) if len(sentence) <= LONGEST_SENTENCE)


def _opening(sentence: str) -> int:
    match = _OPENERS.match(sentence.lower())
    return match.end() if match else 0


def _aspect(sentence: str, *, short: bool) -> Literal["directive", "preference"] | None:
    """Whether a lower-case sentence is a directive or a preference. None if it is neither."""
    if " " not in sentence or _QUESTION.match(sentence) or _TEMPORARY_OR_UNSURE.search(sentence):
        return None
    if _PREFERENCE.search(sentence):
        return "preference"
    needed = cues.RULE_THRESHOLD if short else cues.RULE_THRESHOLD + MORE_IN_A_LONG_PROMPT
    return "directive" if cues.points(sentence) >= needed else None


def claims_in(episode: Episode | Draft) -> list[Claim]:
    """A claim for each lasting preference in an episode, if the user said it."""
    if episode.speaker.lower() != "user" or episode.source == STATEMENT_SOURCE:
        return []
    # In a prompt a heading starts a slash command's template, but a remembered note is the user's throughout.
    found = lasting_preferences(
        episode.text if isinstance(episode, Draft) else _HEADING.sub("", episode.text)
    )
    return [Claim(text=each.text, aspect=each.aspect, episode=episode.id) for each in found]


def note_prompts(brain: OpenBrain, prompts: Iterable[Event]) -> None:
    """Only the sentences that state a preference leave `local/`, as the episode behind their statements."""
    drafts = (
        Draft(
            id=each.id, text=each.text, ts=each.ts, session=each.session, speaker="user", source=each.source
        )
        for each in prompts
    )
    if found := [(draft, claims) for draft in drafts if (claims := claims_in(draft))]:
        with brain.transaction():
            for draft, claims in found:
                if brain.store.get(EPISODES, draft.id) is None:
                    sentences = "\n".join(claim.text for claim in claims)
                    storage.keep(brain, replace(draft, text=sentences, labels=(_EXCERPT,)))
                    _state(brain, claims, draft)


def note_episodes(brain: OpenBrain, ids: list[str]) -> None:
    """Record the preferences in these stored episodes as statements."""
    # An excerpt was read in its prompt, and out of it the same words could read as more rules.
    whole = (each for each in index.read(brain, ids).values() if _EXCERPT not in each.labels)
    if found := [(each, claims) for each in whole if (claims := claims_in(each))]:
        with brain.transaction():
            for episode, claims in found:
                _state(brain, claims, episode)


def _state(brain: OpenBrain, claims: list[Claim], episode: Episode | Draft) -> None:
    entry = brain.store.get(EPISODES, episode.id)
    if entry and entry.state == "kept":
        for claim in claims:
            statement_claims.record_claim(brain, claim, said_at=episode.ts)
