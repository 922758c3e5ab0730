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
    forbids,
    likeness,
    mass,
    opposed,
    reverses,
    same_subject,
    terms,
)
from brain._features.guidelines.repeats.wording import quotations, without_occasion, wording
from brain._senses.events import digest
from brain._senses.secrets.mask import mask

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
        if (text := wording(group)) is None:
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
    close = [(each.is_settled, _closeness(group, text, each), each) for each in known]
    close = [entry for entry in close if entry[1] >= SAME_RULE]
    return max(close, key=lambda entry: entry[:2])[2] if close else None


def _closeness(group: Group, text: str, known: Known) -> float:
    """By id, by wording, or by the messages behind both, which is what tells a rule in other words."""
    if known.id == _new_id(group, text):
        return 2
    if 2 * len({*known.sayings}.intersection(group.sayings)) >= len(group.sayings):
        return 1
    ours = without_occasion(text)
    theirs = [terms(plain) for each in known.texts if not opposed(plain := without_occasion(each), ours)]
    by_words = max((likeness(each, said) for each in theirs for said in (terms(ours), group.core)), default=0)
    if known.is_settled and any(
        same_subject(each, said) for each in theirs for said in (terms(ours), group.core)
    ):
        return max(by_words, SAME_RULE)
    shared = len(set(known.prompts).intersection(group.prompts))
    # One message can hold several rules, so that shared messages count only with a shared subject.
    is_about_it = any(set(group.key).intersection(each) - LIGHT for each in theirs)
    if shared and is_about_it and 2 * shared >= min(len(known.prompts), len(group.prompts)):
        return max(by_words, SAME_RULE)
    return by_words


def _told(core: frozenset[str], text: str, instructions: Mapping[str, str]) -> Told | None:
    """The first line that has the rule's terms, is not mostly about something else, and is on its side."""
    for file, content in instructions.items():
        for line in _LINE_END.split(content):
            said = terms(line := line.strip("-*# \t\r")[:_LONGEST_LINE])
            shared = mass(core.intersection(said))
            is_same = shared and shared >= 0.8 * mass(core) and 4 * shared >= mass(said)
            if is_same and _is_against(line, core) == forbids(text) and not reverses(line, text):
                return Told(mask(file), mask(line))
    return None


def _is_against(line: str, core: frozenset[str]) -> bool:
    """Whether a negation comes before all of the rule's terms, as it does not in "use pnpm, never npm"."""
    negation = _NEGATED.search(line)
    return negation is not None and not core.intersection(terms(line[: negation.start()]))
