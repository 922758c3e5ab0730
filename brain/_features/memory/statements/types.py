"""What kind of thing each entity is: by its name, by its part in statements, or by a judge's answer."""

import re
from collections import defaultdict
from collections.abc import Container
from typing import Literal

from brain._core.brain import OpenBrain
from brain._core.question import Answer, OpenQuestion, Question, Subject, Topic
from brain._features.memory.model import ENTITIES, STATEMENTS, Entity, EntityType
from brain._features.memory.statements import ledger
from brain._features.memory.statements.entities import parts
from brain._senses.errors import InputError
from brain._senses.events import digest

_BY_NAME: dict[EntityType, str] = {
    "standard": r"^(?:RFC|ISO|IEEE|PEP)[ -]?\d",
    "task": r"#\d+$|^[A-Z]{2,10}-\d+$",
    "person": r"^(?:Dr|Mr|Mrs|Ms|Prof)\.? ",
    "organization": r"(?i) (?:inc|ltd|llc|gmbh|plc|corp|team|bank|university)\.?$",
    "place": r"(?i) (?:street|road|avenue|airport|station)$",
    "event": r"(?i) (?:conference|summit|meeting|wedding|party|festival)$",
    "project": r"(?i)^project | project$",
}
# What a predicate says of its subject and of its object.
_BY_PREDICATE: dict[str, tuple[EntityType | None, EntityType | None]] = {
    "works at|employed by": ("person", "organization"),
    "lives in|born in": ("person", "place"),
    "based in|located in": (None, "place"),
    "reports to|married to": ("person", "person"),
    "works on": ("person", "project"),
    "led by": (None, "person"),
    "attend(?:s|ed)": ("person", None),
    "runs on|hosted on|written in|built with": (None, "technology"),
    "made by|sold by": ("product", "organization"),
    "complies with|api style": (None, "standard"),
}
_TOGETHER = 20
_TASK = """\
Each item is a name, and a statement in which it occurs. Give the type of each name, in order: "unknown" \
if you cannot tell, or if it is only a value such as a date or a number."""


def listed(brain: OpenBrain) -> list[Entity]:
    """The entities of the live statements, by name. One of which the rules disagree has no type."""
    statements = [each for each in brain.store.items(STATEMENTS) if each.subject]
    entities, names = ledger.entities_of(brain, statements), dict[str, str]()
    votes: dict[str, set[EntityType | None]] = defaultdict(set)
    for each in statements:
        predicate = " ".join(parts(each.predicate)).removeprefix("is ")
        roles = next(
            (pair for said, pair in _BY_PREDICATE.items() if re.fullmatch(said, predicate)), (None, None)
        )
        for name, role in zip((each.subject, each.object), roles, strict=True):
            id = digest("entity", entities.of(name))
            names[id] = max(names.get(id, ""), name, key=len)
            votes[id].add(next((type for type, form in _BY_NAME.items() if re.search(form, name)), role))
    given = {each.id: each.type for each in brain.store.items(ENTITIES)}
    ruled = {id: told.pop() for id, found in votes.items() if len(told := found - {None}) == 1}
    typed = (Entity(id, name, given.get(id) or ruled.get(id)) for id, name in names.items())
    return sorted(typed, key=lambda each: each.name.casefold())


class Typed(Answer, frozen=True):
    types: list[Literal[EntityType, "unknown"]]


def _untyped(brain: OpenBrain, answered: Container[str]) -> list[Subject]:
    """The proper names without a type, in groups of one question each."""
    ids = [e.id for e in listed(brain) if not e.type and e.name[0].isupper() and e.id not in answered]
    return [tuple(ids[start : start + _TOGETHER]) for start in range(0, len(ids), _TOGETHER)]


def _question(brain: OpenBrain, subject: Subject) -> OpenQuestion | None:
    if not (asked := [each for each in listed(brain) if each.id in subject and not each.type]):
        return None
    said = {name: each.text for each in brain.store.items(STATEMENTS) for name in (each.subject, each.object)}

    def check(answer: Typed) -> None:
        if len(answer.types) != len(asked):
            raise InputError(f"Give {len(asked)} types, one for each name.")

    def apply(answer: Typed) -> None:
        with brain.transaction() as tx:
            for entity, type in zip(asked, answer.types, strict=True):
                if type != "unknown":  # The name stays out of the log, so that it can be forgotten.
                    tx.create(ENTITIES, Entity(entity.id, type=type), "classify", f"an entity of type {type}")

    evidence = [f"{each.name}: {said[each.name]}" for each in asked]
    return OpenQuestion(
        Question("entities", asked[0].id, _TASK, evidence, Typed(["unknown"] * len(asked)), check), apply
    )


TOPIC = Topic("entities", _untyped, _question, rank=6)
