"""The question of which statements a few episodes hold, and since when each is true."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from datetime import UTC, date, datetime, time, timedelta
from itertools import islice
from typing import Literal

from brain._core.brain import OpenBrain
from brain._core.question import (
    EVIDENCE_CHARACTERS,
    Answer,
    OpenQuestion,
    Question,
    Subject,
    Topic,
    check_cited,
    check_line,
)
from brain._features.guidelines.evidence import ASPECTS
from brain._features.guidelines.polarity import subject_words
from brain._features.guidelines.preferences import claims_in
from brain._features.memory.episodes import index
from brain._features.memory.model import (
    EPISODES,
    SPLIT_ASPECTS,
    STATEMENT_SOURCE,
    Claim,
    Episode,
    SplitAspect,
    WholeAspect,
)
from brain._features.memory.statements import claims
from brain._senses.errors import InputError

ASKED_FOR = timedelta(days=30)  # After an episode was taken in.
TOGETHER = 6
MOST_STATEMENTS = 40
_PAGE = 600

_TASK = f"""\
List the facts and preferences in these texts that will still matter in a month, each as one sentence \
that stands alone, with the number of its text in `evidence`. Leave out questions, small talk and orders \
for the task at hand; an empty list is fine. For the aspects {", ".join(SPLIT_ASPECTS)}, also give \
subject, predicate and object. For the others these are null, and the speaker's wording stays. \
`valid_from` is the day on which it became true if the text tells, counting from the text's own date, \
and otherwise null."""


class Found(Answer, frozen=True):
    evidence: int
    text: str
    aspect: Literal[SplitAspect, WholeAspect]
    subject: str | None
    predicate: str | None
    object: str | None
    valid_from: date | None


class Extracted(Answer, frozen=True):
    statements: list[Found]


def _unread(brain: OpenBrain, answered: Container[str]) -> Iterator[Subject]:
    """The recent episodes not yet asked about, oldest first, in groups of one question each.

    Each is known by its id and its hash, so that one whose source changed comes again.
    """
    logged = brain.store.mutations(collection=EPISODES.name, since=brain.now() - ASKED_FOR)
    hashes = {each.target: (each.create or each.set or {}).get("hash") for each in logged}
    ids = (id for id, hash in hashes.items() if hash and f"{id} {hash}" not in answered)
    while page := list(islice(ids, _PAGE)):
        for run in _runs(index.read(brain, page).values()):
            keys = [f"{each.id} {each.hash}" for each in run]
            yield from (tuple(keys[start : start + TOGETHER]) for start in range(0, len(keys), TOGETHER))


def _runs(read: Iterable[Episode]) -> Iterable[list[Episode]]:
    """Group short episodes by session, for context. A long one stays alone."""
    runs = defaultdict(list)
    for each in sorted(read, key=lambda each: (each.ts, each.id)):
        if each.source != STATEMENT_SOURCE:
            is_long = len(_shown(each)) > EVIDENCE_CHARACTERS // TOGETHER
            runs[each.session, each.id if is_long else ""].append(each)
    return runs.values()


def _shown(episode: Episode) -> str:
    return f"{episode.ts:%A %Y-%m-%d}, {_author(episode)}: {episode.text[:EVIDENCE_CHARACTERS]}"


def _author(episode: Episode) -> str:
    return episode.speaker or episode.agent or episode.source or "unknown"


def _extract(brain: OpenBrain, subject: Subject) -> OpenQuestion | None:
    ids = [key.rpartition(" ")[0] for key in subject]
    kept = index.read(brain, ids)
    if not (read := [kept[id] for id in ids if id in kept]):
        return None

    def check(answer: Extracted) -> None:
        if len(answer.statements) > MOST_STATEMENTS:
            raise InputError(f"An answer may hold {MOST_STATEMENTS} statements at most.")
        check_cited((found.evidence for found in answer.statements), read)
        for found in answer.statements:
            check_line("text", found.text, 500)

    def apply(answer: Extracted) -> None:
        for found in answer.statements:
            episode = read[found.evidence - 1]
            if not _is_recorded(found, episode):
                claims.record_claim(brain, _claim(found, episode), said_at=episode.ts)

    by_rules = [
        Found(number, claim.text, claim.aspect, None, None, None, None)  # type: ignore[arg-type]
        for number, episode in enumerate(read, 1)
        for claim in claims_in(episode)
    ]
    evidence = [_shown(episode) for episode in read]
    return OpenQuestion(
        Question("statements", read[0].id, _TASK, evidence, Extracted(by_rules), check), apply
    )


def _is_recorded(found: Found, episode: Episode) -> bool:
    """Whether the rules already took this preference from the episode.

    To record it in other words would make one remark look like two.
    """
    taken = {word for claim in claims_in(episode) for word in subject_words(claim.text)}
    return found.aspect in ASPECTS and not taken.isdisjoint(subject_words(found.text))


def _claim(found: Found, episode: Episode) -> Claim:
    triple = (found.subject or "", found.predicate or "", found.object or "")
    subject, predicate, object = triple if all(triple) and found.aspect in SPLIT_ASPECTS else ("", "", "")
    return Claim(
        text=found.text,
        aspect=found.aspect,
        subject=subject,
        predicate=predicate,
        object=object,
        episode=episode.id,
        asserted_by=_author(episode),
        valid_at=datetime.combine(found.valid_from, time(), UTC) if found.valid_from else None,
    )


# Last: there may be thousands of episodes, and they must not use up a pass before the rest.
TOPIC = Topic("statements", _unread, _extract, rank=5)
