"""The statements that answer a question: about an aspect, an entity, a relation or a period."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta

from msgspec.structs import replace

from brain._features.memory.model import Episode, Statement
from brain._features.memory.recall import query
from brain._features.memory.recall.hits import Earlier, Hit, day
from brain._features.memory.recall.query import Question
from brain._features.memory.statements import timeline
from brain._features.memory.statements.entities import Entities
from brain._text.tokens import words

_HAPPENINGS = {"decision", "event", "problem"}  # Asked about a period, these must have begun in it.
_MOST_EARLIER = 3


class Facts:
    """The statements as they stand at one time. With `upcoming`, so do those that are yet to begin."""

    def __init__(
        self, statements: list[Statement], entities: Entities, when: datetime, *, upcoming: bool
    ) -> None:
        self._entities = entities
        self._holding = list[Statement]()
        self._ended: dict[str, list[Statement]] = defaultdict(list)  # By its wording, and by each episode.
        self._ended_by: dict[str | None, list[Statement]] = defaultdict(list)
        for each in statements:
            if each.holds(max(when, each.valid_at) if upcoming else when):
                self._holding.append(each)
            elif not each.forgotten and (each.valid_at <= when or not each.was_true):
                for key in (timeline.normalised_text(each.text), *each.episodes):
                    self._ended[key].append(each)
                self._ended_by[each.invalidated_by if each.was_true else None].append(each)

    def answer(self, question: Question) -> list[tuple[float, Statement]]:
        """Each statement that bears on the question, with its strength, the strongest first."""
        pool = [each for each in self._holding if _in_period(each, question)]
        if not question.topic and (question.aspects or question.period):
            scored = [(1.0, each) for each in pool if not question.aspects or each.aspect in question.aspects]
        else:
            scored = self._by_topic(pool, question)
            scored = [pair for pair in scored if pair[1].aspect in question.aspects] or scored
        return sorted(scored, key=lambda pair: (pair[0], pair[1].valid_at), reverse=True)

    def with_aliases(self, question: Question) -> Question:
        """The question with the other names of its entities, which an episode may use instead."""
        others = words(" ".join(self._entities.aliases_in(question.text)))
        return replace(question, terms=tuple(dict.fromkeys([*question.terms, *others])))

    def hit(self, statement: Statement, source: str) -> Hit:
        return Hit(
            kind="statement",
            id=statement.id,
            text=statement.text,
            ts=statement.valid_at,
            speaker=statement.asserted_by,
            source=source,
            aspect=statement.aspect,
            episode=statement.episode,
            confirmed=statement.confirmed,
            invalid_at=statement.invalid_at,
            before=tuple(
                Earlier(s.id, s.text, s.object, s.valid_at, s.invalid_at) for s in self._history(statement)
            ),
        )

    def caveat(self, episode: Episode) -> str | None:
        """What no longer holds of an episode. None if that is most of it, so that it is not worth showing."""
        wording = timeline.normalised_text(episode.text[:4_000])
        ended = self._ended.get(episode.id, []) + self._ended.get(wording, [])
        if not ended or any(timeline.normalised_text(each.text) == wording for each in self._holding):
            return ""
        said = set(words(episode.text))
        if len(said.intersection(words(" ".join(each.text for each in ended)))) >= 0.6 * len(said):
            return None
        return "; ".join(sorted({_ending_note(each) for each in ended}))

    def _by_topic(self, pool: list[Statement], question: Question) -> list[tuple[float, Statement]]:
        # A question about the old value finds the new one.
        texts = [" ".join(map(_searched, (each, *self._history(each)))) for each in pool]
        strengths = query.strengths(question, texts)
        named = self._entities.named_in(question.text)
        ends = [self._entities.among(each.subject, each.object) if named else set() for each in pool]
        links = _links(named, ends)
        scores = [
            strength + sum(not ends[at].isdisjoint(entity) for entity in named) / 2 + (at in links)
            for at, strength in enumerate(strengths)
        ]
        return query.strongest(scores, pool)

    def _history(self, statement: Statement) -> Iterator[Statement]:
        """The few latest statements that this one replaced, directly or through others."""
        waiting = [*self._ended_by.get(statement.id, ())]
        for _ in range(_MOST_EARLIER):
            if waiting:
                waiting.sort(key=lambda each: each.valid_at)
                yield (latest := waiting.pop())
                waiting += self._ended_by.get(latest.id, ())


def time_asked(question: Question, when: datetime) -> datetime:
    """The time as of which a question is answered: `when`, or the end of its period if that is earlier."""
    return min(when, question.period[1] - timedelta(seconds=1)) if question.period else when


def _in_period(statement: Statement, question: Question) -> bool:
    if question.period is None:
        return True
    must_begin = not question.topic or statement.aspect in _HAPPENINGS & question.aspects
    return statement.valid_at < question.period[1] and (
        not must_begin or statement.valid_at >= question.period[0]
    )


def _links(named: list[set[str]], ends: list[set[str]]) -> set[int]:
    """The statements that relate two named entities: directly, or else by way of a third."""
    if len(named) < 2:
        return set()
    one, other = ({at for at, pair in enumerate(ends) if pair & entity} for entity in named[:2])
    shared = {end for at in one for end in ends[at]} & {end for at in other for end in ends[at]}
    return (one & other) or {at for at in one | other if ends[at] & shared}


def _searched(statement: Statement) -> str:
    triple = f"{statement.subject} {statement.predicate} {statement.object}"
    return statement.text if triple == statement.text else f"{statement.text} {triple}".rstrip()


def _ending_note(statement: Statement) -> str:
    if not statement.was_true:
        return f"statement {statement.id} from this was rejected"
    since = f" on {day(statement.invalid_at)}" if statement.invalid_at else ""
    how = "superseded" if statement.is_superseded else statement.state
    return f"statement {statement.id} from this was {how}{since}"
