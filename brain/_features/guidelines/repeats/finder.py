"""Turns the ledger into findings, given the guidelines that exist and what the agent is already told."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from brain._features.guidelines.model import id_of
from brain._features.guidelines.repeats import vocabulary as v
from brain._features.guidelines.repeats.grouping import Group, groups
from brain._features.guidelines.repeats.model import Finding, Ledger, Saying, Told
from brain._features.guidelines.repeats.terms import (
    LIGHT,
    SAME_RULE,
    distinct,
    forbids,
    likeness,
    mass,
    reverses,
    same_rule,
    terms,
)
from brain._features.guidelines.repeats.wording import quotations, without_occasion, wording
from brain._senses.events import digest
from brain._senses.secrets.mask import mask
from brain._store.staging import MARK as REDACTED

_LINE_END = re.compile(r"\n|(?<=[.!?;])\s|[。！？]")
_NEGATED = re.compile(rf"\b(?:{v.FORBIDDING}|(?:must|should) not\b)", re.IGNORECASE)
_LONGEST_LINE = 400


class Known(NamedTuple):
    """A guideline that exists."""

    id: str
    texts: Sequence[str]
    prompts: Sequence[str] = ()
    is_settled: bool = False  # Somebody has decided on it or worded it.
    sayings: Sequence[Saying] = ()  # Those that it had then, by which it is known in any words.
    merged_into: str | None = None


def find(ledger: Ledger, known: Sequence[Known], instructions: Mapping[str, str]) -> list[Finding]:
    """Every repeated rule, best first, each id once. `instructions` are texts by the name of their file."""
    found: dict[str, Finding] = {}
    for group in groups(ledger):
        if (text := wording(group)) is None or REDACTED in text:
            continue
        same = _known_as(group, text, known) or Known(_new_id(group, text), ())
        id = same.merged_into or same.id
        if id not in found:
            told = _told(group.core, text, instructions) or already_told(text, instructions)
            found[id] = Finding(id, mask(text), group.sayings, quotations(group), told)
        elif same.is_settled:
            found[id] = replace(found[id], sayings=tuple(sorted(found[id].sayings + group.sayings)))
    return list(found.values())


def already_told(text: str, instructions: Mapping[str, str]) -> Told | None:
    """The first line of the agent's instructions that says what this rule says."""
    return _told(frozenset(terms(without_occasion(text))), text, instructions)


def _new_id(group: Group, text: str) -> str:
    """The same on every machine that finds the rule by the same terms."""
    return id_of(text) if group.rule else digest(group.forbids, group.key)


def _known_as(group: Group, text: str, known: Iterable[Known]) -> Known | None:
    """The guideline that a group is. One that is settled comes before one that is not."""
    id, ours = _new_id(group, text), without_occasion(text)
    same = [each for each in known if each.id == id or _is_same(group, ours, each)]

    def closeness(each: Known) -> tuple[bool, bool, float]:
        alike = (likeness(terms(without_occasion(theirs)), terms(ours)) for theirs in each.texts)
        return each.is_settled, each.id == id, max(alike, default=0)

    return max(same, key=closeness, default=None)


def _is_same(group: Group, text: str, known: Known) -> bool:
    """By wording, or by the messages behind both, which is what tells a rule in other words."""
    if 2 * len({*known.sayings}.intersection(group.sayings)) >= len(group.sayings):
        return True
    shared = len({*known.prompts}.intersection(group.prompts))
    has_its_messages = 0 < min(len(known.prompts), len(group.prompts)) <= 2 * shared
    for theirs in map(without_occasion, known.texts):
        said, ours = terms(theirs), (terms(text), group.core)
        # A decision reaches further than a draft, which may yet stand beside its neighbour.
        is_alike = any(
            same_rule(said, each) if known.is_settled else likeness(said, each) >= SAME_RULE for each in ours
        )
        # One message can hold several rules, so that shared messages count only with a shared subject.
        is_about_it = has_its_messages and {*group.key}.intersection(said) - LIGHT
        if (is_alike or is_about_it) and not distinct(theirs, text):
            return True
    return False


def _told(core: frozenset[str], text: str, instructions: Mapping[str, str]) -> Told | None:
    """The first line that has the rule's terms, is not mostly about something else, and is on its side."""
    for file, content in instructions.items():
        for whole in (each.strip("-*# \t\r") for each in _LINE_END.split(content)):
            said = terms(line := whole[:_LONGEST_LINE])
            shared = mass(core.intersection(said))
            is_same = shared and shared >= 0.8 * mass(core) and 4 * shared >= mass(said)
            if is_same and _is_against(line, core) == forbids(text) and not reverses(line, text):
                return Told(mask(file), mask(whole)[:_LONGEST_LINE])
    return None


def _is_against(line: str, core: frozenset[str]) -> bool:
    """Whether a negation comes before all of the rule's terms, as it does not in "use pnpm, never npm"."""
    negation = _NEGATED.search(line)
    return negation is not None and not core.intersection(terms(line[: negation.start()]))
