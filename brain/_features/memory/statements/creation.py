"""Recording a statement, unless it is known or was rejected."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from msgspec.structs import replace

from brain._core.brain import OpenBrain
from brain._features.memory.model import (
    ASPECTS,
    SPLIT_ASPECTS,
    STATEMENTS,
    Claim,
    Repeat,
    Statement,
    StatementSettings,
)
from brain._features.memory.statements import ledger, timeline
from brain._features.memory.statements.entities import Entities
from brain._senses.errors import InputError
from brain._senses.events import digest
from brain._senses.secrets.mask import MASK, mask, mask_all
from brain._senses.text import one_line, quote
from brain._store.mutation import Push
from brain._store.transaction import Transaction
from brain._text import periods, reversals

TEXT_LIMIT = 2_000
_MOST_REPEATS = 20

_BEGINNINGS = {"since", "as of", "from", "starting", "effective"}
_PAST_TENSE = re.compile(
    r"\b(?:\w{2,20}[^e\W]ed|agreed|was|were|went|became|began|broke|chose|left|met|took|made|got|had)\b",
    re.IGNORECASE,
)
_PLAN = re.compile(r"\b(?:will|due|deadline|expir|schedul|plann|expect|postpon)", re.IGNORECASE)
_HALF_A_YEAR = timedelta(183)


def statement_from(claim: Claim, said_at: datetime, now: datetime) -> Statement:
    """The statement that a claim would become, checked and masked."""
    aspect = claim.aspect.strip().lower()
    if aspect not in ASPECTS:
        raise InputError(f"{claim.aspect[:40]!r} is not an aspect. Use one of {', '.join(ASPECTS)}.")
    text, *triple = map(_tidied, (claim.text, claim.subject, claim.predicate, claim.object))
    triple[2] = _object(claim.text, *triple)
    if any(triple) and aspect not in SPLIT_ASPECTS:
        raise InputError(f"A {aspect} stays whole. Give its text, without subject, predicate or object.")
    is_complete = all(triple) if any(triple) else bool(text)
    if not is_complete:
        raise InputError("A statement needs a text, or all three of subject, predicate and object.")
    if claim.valid_at and claim.valid_at.tzinfo is None:
        raise InputError("The time from which a statement is valid needs a time zone.")
    if triple[2] == MASK:
        text = text.replace(claim.object.strip(), MASK)
    text = text or " ".join(triple)
    return Statement(
        id=digest(timeline.normalised_text(text)),
        aspect=aspect,  # type: ignore[arg-type]
        text=text,
        subject=triple[0],
        predicate=triple[1],
        object=triple[2],
        single_valued=claim.single_valued,
        state="current",
        valid_at=(claim.valid_at or valid_at(text, said_at) or said_at).astimezone(UTC),
        replaces=claim.replaces,
        episode=claim.episode,
        asserted_by=_tidied(claim.asserted_by),
        confirmed=claim.confirmed,
        recorded_at=now,
    )


def add(brain: OpenBrain, new: Statement, *, has_source: bool = True) -> Statement:
    """Record a statement, and return the one that stands for it: new, known or rejected.

    Without `has_source`, its episode will be stored only if the statement is new.
    """
    with brain.transaction() as tx:
        known = brain.store.everything(STATEMENTS)
        entities = ledger.entities_of(brain, [*known, new] if new.subject else [])
        # The id is a hash of the wording, so it still tells a statement whose text was forgotten.
        twins = [each for each in known if each.id == new.id or timeline.same(each, new, entities)]
        if settled := _blocking_duplicate(twins, new):
            return settled
        replaced = [brain.store.find(STATEMENTS, id) for id in new.replaces]
        slot = [each for each in known if each.was_true and timeline.same_slot(each, new, entities)]
        predicates = brain.settings(StatementSettings).single_valued
        rivals = slot if new.subject and timeline.is_single_valued([new, *slot], predicates) else []
        if twin := _current_duplicate(twins, rivals, new):
            added = _repeat(tx, twin, new, has_source=has_source, has_rivals=bool(rivals))
        else:
            added = _create(brain, tx, new)
            _resume(brain, tx, rivals, added, entities)
        _replace(tx, [old for old in replaced if old.id != added.id], added, new.valid_at)
        _end_changed_preferences(tx, known, added)
        if rivals:
            ledger.supersede_outdated(brain, added.id)
        return brain.store.find(STATEMENTS, added.id)


def _blocking_duplicate(twins: Sequence[Statement], new: Statement) -> Statement | None:
    """The duplicate that keeps a statement out: a rejected one, or an ended one from the same episode.

    A rejection is final, and reading a source again says nothing new.
    """
    for twin in twins:
        if twin.state == "rejected":
            return twin
    for twin in twins:
        if twin.state != "current" and new.episode in twin.episodes:
            return twin
    return None


def _current_duplicate(
    twins: Sequence[Statement], rivals: Sequence[Statement], new: Statement
) -> Statement | None:
    """The known statement whose time the new one falls in, or reaches back from with nothing in between."""
    for twin in sorted(twins, key=lambda each: each.valid_at):
        between = [each for each in rivals if new.valid_at < each.valid_at < twin.valid_at]
        if twin.holds(max(twin.valid_at, new.valid_at)) and not between:
            return twin
    return None


def _repeat(
    tx: Transaction, twin: Statement, new: Statement, *, has_source: bool, has_rivals: bool
) -> Statement:
    """Record that a known statement was said again, with whatever the new one adds.

    Where a rival value may yet arrive late, it is worth noting each time at which this one held.
    """
    learned: dict[str, object] = {"valid_at": min(twin.valid_at, new.valid_at)}
    learned |= {flag: True for flag in ("confirmed", "single_valued") if getattr(new, flag)}
    if new.subject and not twin.subject:
        learned |= {name: getattr(new, name) for name in ("aspect", "subject", "predicate", "object")}
    heard = []
    latest = max([twin.valid_at, *(each.at for each in twin.repeats)])
    if has_source and new.episode != twin.episode:
        heard.append(Repeat(new.valid_at, new.episode))
    if not has_source and has_rivals and new.valid_at > latest:
        heard.append(Repeat(new.valid_at, twin.episode))
    if has_rivals and new.valid_at < twin.valid_at:
        heard.append(Repeat(twin.valid_at, twin.episode))  # Its start moves back, but it did hold then too.
    heard = [each for each in heard if each not in twin.repeats]
    push = {"repeats": Push(heard, _MOST_REPEATS)} if heard else None
    once = new.episode if heard else None  # Two clones may read the same episode.
    reason = f"{quote(twin.text)} was said again"
    return tx.change(STATEMENTS, twin.id, "repeat", reason, set=learned, push=push, once=once)


def _create(brain: OpenBrain, tx: Transaction, new: Statement) -> Statement:
    if brain.store.get(STATEMENTS, new.id):  # It was true before, and is true again.
        new = replace(new, id=digest(new.id, new.episode, new.valid_at))
    return tx.create(STATEMENTS, replace(new, replaces=()), "assert", f"{new.aspect} {quote(new.text)}")


def _resume(
    brain: OpenBrain, tx: Transaction, rivals: Sequence[Statement], new: Statement, entities: Entities
) -> None:
    """Start a rival value again if it was repeated after the new, backdated statement began."""
    for old in rivals:
        later = [each for each in old.repeats if each.at > new.valid_at]
        if later and old.holds(new.valid_at) and not timeline.same(old, new, entities):
            first, *rest = sorted(later, key=lambda each: each.at)
            again = replace(old, valid_at=first.at, episode=first.episode, repeats=tuple(rest))
            _create(brain, tx, replace(again, recorded_at=tx.now))


def _replace(tx: Transaction, replaced: Sequence[Statement], new: Statement, when: datetime) -> None:
    if ended := [old for old in replaced if old.was_true and (old.invalid_at or when) >= when]:
        for old in ended:
            ledger.supersede(tx, old, replace(new, valid_at=when))
        ids = sorted({*new.replaces, *(old.id for old in ended)})
        tx.change(STATEMENTS, new.id, "correct", f"it replaces {', '.join(ids)}", set={"replaces": ids})


def _end_changed_preferences(tx: Transaction, known: Sequence[Statement], new: Statement) -> None:
    """Of two preferences of one person in the same matter, end the earlier, whichever was heard first."""
    for other in known if new.aspect == "preference" else ():
        if (other.aspect, other.asserted_by, other.state) == (new.aspect, new.asserted_by, "current"):
            earlier, later = sorted((other, new), key=lambda each: each.valid_at)
            if reversals.replaces(earlier.text, later.text):
                ledger.supersede(tx, earlier, later, by_rule=True)


def _object(text: str, subject: str, predicate: str, value: str) -> str:
    """Masked where the rest of the statement names it as a secret, which it does not show by itself."""
    sentence = mask(f"{subject} {predicate} {value}")
    is_named = mask_all(value, predicate) != value or not sentence.endswith(value)
    return MASK if is_named or (value in text and value not in mask(text)) else value


def _tidied(text: str) -> str:
    if len(text) > TEXT_LIMIT:
        raise InputError(
            f"A statement holds {TEXT_LIMIT:,} characters. Keep longer text with `brain remember`."
        )
    return one_line(mask(text), TEXT_LIMIT)


def valid_at(text: str, said_at: datetime) -> datetime | None:
    """The start that the text names. A deadline or a plan has a date too, but that is not when it began."""
    tells_the_past = _PAST_TENSE.search(text) and not _PLAN.search(text)
    for period in periods.find(text, said_at):
        if period.cue in _BEGINNINGS:
            return _beginning(text, period, said_at)
        if tells_the_past and period.cue in ("", "on", "in") and period.start <= said_at:
            return _start(period, said_at)
    return None


def _beginning(text: str, period: periods.Period, said_at: datetime) -> datetime:
    """The start of a period that follows a word such as "from" or "since".

    Only "since" always looks back: in December, "from 1 January" is next month.
    """
    words = text[slice(*period.place)]
    is_yearless_date = not re.search(r"\d{4}|ago|last|past|this", words, re.IGNORECASE)
    if period.cue != "since" and is_yearless_date and said_at - period.start > _HALF_A_YEAR:
        return next(iter(periods.find(words, said_at + _HALF_A_YEAR)), period).start
    return _start(period, said_at)


def _start(period: periods.Period, said_at: datetime) -> datetime:
    """A period's start, or `said_at` if it starts on that day.

    What changed today comes after what was said earlier today.
    """
    return said_at if period.start.date() == said_at.date() else period.start
