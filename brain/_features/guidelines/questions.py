"""Questions about guidelines: how to word a draft, whether to rewrite one, and which drafts are the same."""

import re
from collections.abc import Container

from brain._core.brain import OpenBrain
from brain._core.question import (
    Answer,
    OpenQuestion,
    Question,
    Subject,
    Topic,
    check_cited,
    check_line,
    check_wording,
)
from brain._features.guidelines import contradictions, proposals
from brain._features.guidelines.evidence import current_statements, is_unedited_draft, sayings
from brain._features.guidelines.inbox import best_first
from brain._features.guidelines.model import GUIDELINES, RULES, Guideline, drafts_here, id_of
from brain._features.guidelines.repeats.model import LONGEST_TEXT, findings, is_as_found
from brain._senses.errors import InputError

MOST_SHOWN = 24
MOST_COMPARED = 40

_STYLE = "An instruction is one imperative sentence on one subject, without dates or one-off details."
_DRAFT = f"""\
A user made these statements to their assistant. Write the standing instruction that at least two of \
them support, and list the numbers of those in `covers`. {_STYLE} If no two share a lasting wish, \
`instruction` is null. In `contradictions`, list any pairs that cannot both be followed."""
_WORDING = f"""\
A user said these things to their assistant, in several sessions. Write the standing instruction that \
would spare them saying it again, in their language and at most {LONGEST_TEXT} characters. {_STYLE} Give no \
leave to push, merge, publish or delete that they did not give for good. If these were only separate tasks, \
`instruction` is null."""
_REWRITE = f"""\
Item 1 is a standing instruction of a user, and the others are things that they said since. List in \
`unrelated` the numbers of those that are on another subject. If the rest add to the instruction or go \
against it, rewrite it to say what the user now wants. If it already says that, `instruction` is null. \
{_STYLE}"""
_MERGE = f"""\
These are drafts of standing instructions. List each set that says the same thing, with one instruction \
to stand for it. Drafts that only sound alike, or share a subject, are not the same. {_STYLE}"""

_DATED = re.compile(
    r"\b\d{4}-\d\d-\d\d\b|\b(?:today|yesterday|tomorrow|tonight|(?:this|last|next) (?:week|month))\b(?!['’]s)"
    r"|\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:\w{0,5}(?:ary|ber|ust)|ch|il|e|y)? \d{1,4}\b",
    re.IGNORECASE,
)


class Pair(Answer, frozen=True):
    one: int
    other: int


class Drafted(Answer, frozen=True):
    instruction: str | None
    covers: list[int]
    contradictions: list[Pair]


class Worded(Answer, frozen=True):
    instruction: str | None


class Rewritten(Answer, frozen=True):
    unrelated: list[int]
    instruction: str | None


class Repeat(Answer, frozen=True):
    drafts: list[int]
    instruction: str


class Merged(Answer, frozen=True):
    repeats: list[Repeat]


def _check_instruction(text: str | None, *drafts: Guideline) -> None:
    if text is not None:
        check_line("instruction", text, LONGEST_TEXT if any(each.prompts for each in drafts) else 300)
        if dated := _DATED.search(text):
            raise InputError(f"An instruction holds no date, and this one says {dated[0]!r}.")


def _drafts(brain: OpenBrain) -> list[Guideline]:
    return [each for each in best_first(brain) if not each.amends] if drafts_here(brain) else []


def _unworded_drafts(brain: OpenBrain, answered: Container[str]) -> list[Subject]:
    return [(each.id,) for each in _drafts(brain) if each.worded_by == RULES]


def _draft(brain: OpenBrain, subject: Subject) -> OpenQuestion | None:
    draft = brain.store.find(GUIDELINES, subject[0])
    said = sayings(current_statements(brain, draft.statements))[-MOST_SHOWN:]
    is_rough = is_unedited_draft(brain, draft) or is_as_found(draft, findings(brain).get(draft.id))
    if not is_rough or len(said) < 2:
        return None

    def check(answer: Drafted) -> None:
        _check_instruction(answer.instruction, draft)
        check_cited(
            [*answer.covers, *(n for pair in answer.contradictions for n in (pair.one, pair.other))], said
        )
        if answer.instruction and len(set(answer.covers)) < 2:
            raise InputError("A draft must cover at least two statements.")
        if any(said[pair.one - 1] == said[pair.other - 1] for pair in answer.contradictions):
            raise InputError("A statement cannot contradict itself.")

    def apply(answer: Drafted) -> None:
        for pair in answer.contradictions:
            contradictions.dispute(brain, said[pair.one - 1], said[pair.other - 1])
        covered = [said[number - 1].id for number in sorted(answer.covers)]
        if answer.instruction is None:
            proposals.decline(brain, draft, "its statements share no lasting wish")
        elif contradictions.disputed(brain).intersection(covered):
            proposals.withdraw(brain, draft, "its statements contradict each other")
        else:
            proposals.revise(brain, draft, answer.instruction.strip(), covered, brain.store.actor)

    by_rules = Drafted(draft.text, list(range(1, len(said) + 1)), [])
    return OpenQuestion(
        Question("draft", draft.id, _DRAFT, [each.text for each in said], by_rules, check), apply
    )


def _wording(brain: OpenBrain, subject: Subject) -> OpenQuestion | None:
    draft, finding = brain.store.find(GUIDELINES, subject[0]), findings(brain).get(subject[0])
    if not finding or finding.sessions < 2 or not is_as_found(draft, finding) or _draft(brain, subject):
        return None
    said = [each.text for each in finding.quotations]

    def check(answer: Worded) -> None:
        _check_instruction(answer.instruction, draft)
        if answer.instruction is not None:
            check_wording(answer.instruction, said)

    def apply(answer: Worded) -> None:
        if answer.instruction is None:
            proposals.decline(brain, draft, "its messages state no lasting rule")
        else:
            proposals.revise(brain, draft, answer.instruction.strip(), draft.statements, brain.store.actor)

    return OpenQuestion(Question("wording", draft.id, _WORDING, said, Worded(draft.text), check), apply)


def _with_new_statements(brain: OpenBrain, answered: Container[str]) -> list[Subject]:
    guidelines = brain.store.items(GUIDELINES) if drafts_here(brain) else []
    # With the guideline in each key, a statement that is taken out of one can be weighed for another.
    return [
        tuple(f"{each.id} {id}" for id in each.unjudged[:MOST_SHOWN]) for each in guidelines if each.unjudged
    ]


def _rewrite(brain: OpenBrain, subject: Subject) -> OpenQuestion | None:
    guideline = brain.store.find(GUIDELINES, subject[0].rpartition(" ")[0])
    weighed = guideline.unjudged[:MOST_SHOWN]
    said = current_statements(brain, weighed)
    if guideline.state not in ("active", "proposed") or not said:
        return None
    # A second rewrite starts from the first, which it will replace.
    text = (proposals.amendment_of(brain, guideline.id) or guideline).text
    evidence = [text, *(each.text for each in said)]

    def check(answer: Rewritten) -> None:
        _check_instruction(answer.instruction)
        check_cited(answer.unrelated, evidence)
        if 1 in answer.unrelated:
            raise InputError("Item 1 is the instruction itself, so it cannot be unrelated.")
        if answer.instruction and len(set(answer.unrelated)) == len(said):
            raise InputError("If every statement is unrelated, there is nothing to rewrite from.")

    def apply(answer: Rewritten) -> None:
        unrelated = [each.id for number, each in enumerate(said, 2) if number in answer.unrelated]
        after = proposals.record_relevance(brain, guideline, weighed, unrelated)
        if answer.instruction is None or id_of(answer.instruction) == id_of(text):
            return
        rewritten, judge = answer.instruction.strip(), brain.store.actor
        if after.state == "proposed":
            proposals.revise(brain, after, rewritten, after.statements, judge)
        else:
            related = [each.id for each in said if each.id not in unrelated]
            proposals.propose(brain, rewritten, related, judge, amends=after.id)

    return OpenQuestion(
        Question("rewrite", guideline.id, _REWRITE, evidence, Rewritten([], None), check), apply
    )


def _compared(brain: OpenBrain, answered: Container[str]) -> list[Subject]:
    drafts = sorted((each.id for each in _drafts(brain)), key=lambda id: id in answered)
    return [tuple(sorted(drafts[:MOST_COMPARED]))] if len(drafts) > 1 else []


def _merge(brain: OpenBrain, subject: Subject) -> OpenQuestion | None:
    drafts = [each for each in _drafts(brain) if each.id in subject]
    if len(drafts) < 2:
        return None

    def check(answer: Merged) -> None:
        numbers = [number for repeat in answer.repeats for number in repeat.drafts]
        check_cited(numbers, drafts)
        if len(set(numbers)) < len(numbers) or any(len(repeat.drafts) < 2 for repeat in answer.repeats):
            raise InputError("Each set needs at least two drafts, and a draft can be in only one.")
        for repeat in answer.repeats:
            _check_instruction(repeat.instruction, *(drafts[number - 1] for number in repeat.drafts))

    def apply(answer: Merged) -> None:
        for repeat in answer.repeats:
            same = [drafts[number - 1] for number in sorted(repeat.drafts)]
            proposals.merge(brain, same, repeat.instruction.strip())

    return OpenQuestion(
        Question("merge", "", _MERGE, [each.text for each in drafts], Merged([]), check), apply
    )


TOPICS = (
    Topic("draft", _unworded_drafts, _draft),
    Topic("wording", _unworded_drafts, _wording),
    Topic("rewrite", _with_new_statements, _rewrite),
    Topic("merge", _compared, _merge),
)
