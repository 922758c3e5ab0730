"""What is remembered of the user's messages: the orders in them, weighed, and the terms of all else."""

import re
import zlib
from collections.abc import Container, Iterable, Sequence
from datetime import datetime

from msgspec import Struct

from brain._features.guidelines.repeats import vocabulary as v
from brain._features.guidelines.repeats.clauses import Clause, clauses
from brain._features.guidelines.repeats.model import (
    LONGEST_TEXT,
    MOST_PROMPTS,
    After,
    Finding,
    Ledger,
    Saying,
)
from brain._features.guidelines.repeats.terms import GO_AHEAD, LIGHT, PRACTICE, terms

MOST_SAYINGS = 3000
MOST_REMARKS = 3000
EMPHASIS = 1.5  # For an order that corrects the agent, or says when it holds.
FINISHING = "Before you finish a change"
_FEWEST_FOREIGN_TERMS = 3  # Anything shorter is mostly "yes, go on".
_LAST_WORDS = 600  # Characters.
_LONG_MESSAGE = 8  # Clauses. A longer message is mostly the specification of one task.

# "Skip the tests this time" is an exception, but "run the tests this time" is a reproach.
_PASSING = re.compile(
    rf"\b{v.FOR_NOW}|^{v.STATUS}|^{v.GOING_ON}|^(?:skip|{v.FORBIDDING}).* this time", re.IGNORECASE
)
# "Show me the plan" is for this turn, but not with one of these.
_HOW_OR_WHEN = re.compile(
    rf"\b{v.MEANS}|^(?:give|show|tell|explain|think) .*\b(?:first\W*$|before\b)", re.IGNORECASE
)
_POINTED_AT = re.compile(r"(?<!for )(?<!like )\b(?:this|these|those) (?!(?:to|time|using|with)\b)(\w+)")
_AT_HAND = re.compile(
    rf"{_POINTED_AT.pattern}|^make the |\bthe (?:\w+ )?(?:plan|branch)\W*$|{v.PARTICULAR}", re.IGNORECASE
)
_GENERAL = re.compile(rf"\b{v.GENERAL}", re.IGNORECASE)
_GIT_STEP = re.compile(r"\bgit (commit|push)\b")
_DONE = re.compile(rf"\b{v.DONE}", re.IGNORECASE)


class Message(Struct, frozen=True):
    """Something that the user typed, with secrets already masked."""

    id: str
    session: str
    ts: datetime
    text: str
    after: After | None = None
    refused: str = ""  # The command whose rejection it explains.


def claims_done(reply: str) -> bool:
    """Whether the agent's last words say that the work is finished."""
    return bool(_DONE.search(reply[-_LAST_WORDS:]))


def remember(ledger: Ledger, messages: Iterable[Message]) -> Ledger:
    """The ledger with these messages in it. One that is already there is read anew."""
    by_id = {message.id: message for message in messages}
    ledger = without(ledger, by_id)
    sayings, remarks = list(ledger.sayings), list(ledger.remarks)
    for message in by_id.values():
        found = _clauses_of(message)
        for place, clause in enumerate(found):
            if weight := _weight(clause, message, len(found)):
                where = (message.ts, message.id, place, clause.step, message.session)
                occasion = _occasion(message, found[:place])
                sayings.append(Saying(*where, clause.text, clause.mood, weight, message.after, occasion))
            elif len(said := terms(clause.text)) > 1:
                remarks.append((message.id, " ".join(sorted(map(hashed, said)))))
    return Ledger(tuple(sorted(sayings)), tuple(remarks[-MOST_REMARKS:]))


def hashed(term: str) -> str:
    """A term as a remark keeps it: too short a hash to tell the word."""
    return f"{zlib.crc32(term.encode()) & 0xFFFF:x}"


def without(ledger: Ledger, prompts: Container[str]) -> Ledger:
    """The ledger less the messages with these ids."""
    sayings = (each for each in ledger.sayings if each.prompt not in prompts)
    return Ledger(tuple(sayings), tuple(each for each in ledger.remarks if each[0] not in prompts))


def trimmed(ledger: Ledger, findings: Iterable[Finding]) -> Ledger:
    """The ledger within its bound. The oldest sayings go first, and the latest behind each finding last."""
    excess = len(ledger.sayings) - MOST_SAYINGS
    if excess <= 0:
        return ledger
    wanted = {saying for finding in findings for saying in finding.sayings[-MOST_PROMPTS:]}
    gone = set(sorted(ledger.sayings, key=wanted.__contains__)[:excess])
    return Ledger(tuple(saying for saying in ledger.sayings if saying not in gone), ledger.remarks)


def _clauses_of(message: Message) -> list[Clause]:
    """A message's clauses. In a long one "always" is usually said of the product, and makes no rule."""
    found = clauses(message.text)
    if len(found) > _LONG_MESSAGE:
        return [each._replace(mood="order") if each.mood == "rule" else each for each in found]
    return found


def is_at_hand(text: str) -> bool:
    """Whether an order changes the product, or points at one thing: "this branch", "#12" or a link."""
    return text.split()[0].lower() in (*v.EDITING, "look") or bool(_AT_HAND.search(text))


def pointed_at(text: str) -> tuple[str, ...]:
    """The terms for what an order points at: "branch", in "review this branch"."""
    return terms(" ".join(_POINTED_AT.findall(text.lower())))


def _occasion(message: Message, earlier: Sequence[Clause]) -> str:
    """When an order holds, by the rejected call, the go-ahead before it, or the agent's last words."""
    if step := _GIT_STEP.search(message.refused):
        return f"Before you {step[1]}"
    if (
        earlier
        and earlier[-1].mood == "order"
        and (said := terms(earlier[-1].text)) in [("commit",), ("push",)]
    ):
        return f"When you {said[0]}"
    return FINISHING if message.after == "done" else ""


def _weight(clause: Clause, message: Message, length: int) -> float:
    """How much a clause speaks for a rule: 0 if it cannot state one."""
    text = clause.text
    if clause.mood == "remark" or len(text) >= LONGEST_TEXT or _PASSING.search(text):
        return 0
    if clause.mood == "rule":
        return EMPHASIS
    verb = text.split()[0].lower()
    if (verb in v.STEERING and not _HOW_OR_WHEN.search(text)) or not set(terms(text)) - LIGHT - GO_AHEAD:
        return 0
    is_short = len(terms(text)) < _FEWEST_FOREIGN_TERMS and not PRACTICE.intersection(terms(text)) - GO_AHEAD
    if clause.mood == "unknown" and (is_short or {"commit", "push"} <= {*terms(text)}):
        return 0
    weight = 0.5 if is_at_hand(text) else 1.0
    if length > _LONG_MESSAGE:
        weight *= 0.5
    if message.after or _GENERAL.search(text) or v.FOR_GOOD_ABROAD.search(text.lower()):
        weight *= EMPHASIS
    return weight
