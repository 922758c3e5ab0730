"""Drafts guidelines by rule: each new statement joins a proposal, starts one, or contradicts something."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from brain._core.brain import OpenBrain
from brain._features.guidelines import contradictions, proposals, similarity
from brain._features.guidelines.evidence import (
    current_statements,
    is_unedited_draft,
    preferences,
    sayings,
)
from brain._features.guidelines.instructions import instructions
from brain._features.guidelines.model import GUIDELINES, RULES, Guideline, GuidelineSettings, in_state
from brain._features.guidelines.polarity import polarity_of
from brain._features.guidelines.repeats.finder import already_told
from brain._features.guidelines.repeats.model import LEDGER, Ledger, findings, is_as_found
from brain._features.memory.model import Statement
from brain._senses.errors import BrainError
from brain._text.embeddings import embedder, fall_back
from brain._text.reversals import announces_change, replaces

# Grouping is quadratic, so it takes this many new statements at a time, with as many of the latest old ones.
AT_A_TIME = 500


class _Seen(Struct):
    """The uncovered statements that were looked at, and how often each had been said by then."""

    sayings: dict[str, int] = {}


def draft(brain: OpenBrain) -> None:
    """Withdraw proposals and contradictions that have lost their statements, then sort the new ones."""
    contradictions.restore_kept(brain)
    contradictions.withdraw_obsolete(brain)
    withdraw_unsupported(brain)
    seen = brain.local.read("drafting", _Seen).sayings
    free = contradictions.unassigned(brain, preferences(brain))
    new = [each for each in free if seen.get(each.id) != len(sayings([each]))]
    old = [each for each in free if seen.get(each.id) == len(sayings([each]))]
    for start in range(0, len(new), AT_A_TIME):
        classify_statements(brain, new[start : start + AT_A_TIME], (old + new[:start])[-AT_A_TIME:])
    # A statement that is taken or disputed counts as new again if it is ever set free.
    looked_at = {each.id: len(sayings([each])) for each in free}
    still_free = {
        each.id: looked_at[each.id]
        for each in contradictions.unassigned(brain, preferences(brain))
        if each.id in looked_at
    }
    drafted = {id: looked_at.get(id) or seen.get(id, 1) for id in _in_rough_drafts(brain)}
    brain.local.write("drafting", _Seen(drafted | still_free))


def _in_rough_drafts(brain: OpenBrain) -> list[str]:
    """The ids of the statements in proposals that the rules worded.

    These stay seen, so that what a judge leaves out of a draft is not offered again at once.
    """
    return [id for each in in_state(brain, "proposed") if each.worded_by == RULES for id in each.statements]


def withdraw_unsupported(brain: OpenBrain) -> None:
    """The statements that this sets free count as new again."""
    freed: set[str] = set()
    for proposal in in_state(brain, "proposed"):
        amended = brain.store.get(GUIDELINES, proposal.amends or "")
        if amended and amended.state != "active":
            freed.update(proposals.withdraw(brain, proposal, "what it amends is no longer active").statements)
        elif len(current_statements(brain, proposal.statements)) < len(proposal.statements):
            freed.update(proposals.withdraw(brain, proposal, "one of its statements has ended").statements)
    if freed:
        seen = brain.local.read("drafting", _Seen).sayings
        brain.local.write("drafting", _Seen({id: times for id, times in seen.items() if id not in freed}))


class TextVectors:
    """The vectors of some texts, by meaning or else by words, with the thresholds that suit them."""

    def __init__(self, brain: OpenBrain, texts: Sequence[str]) -> None:
        settings, vectors = brain.settings(GuidelineSettings), _embedded(brain, texts)
        self.close = settings.close_by_words if vectors is None else settings.close_by_meaning
        self.group = settings.group_by_words if vectors is None else settings.group_by_meaning
        self._vectors = similarity.word_vectors(texts) if vectors is None else vectors
        self._row = {text: row for row, text in enumerate(texts)}

    def of(self, texts: Sequence[str]) -> similarity.Matrix:
        """The vectors of these texts.

        One that was not measured, as another process added it since, is left out.
        """
        return self._vectors[[self._row[text] for text in texts if text in self._row]]


def _embedded(brain: OpenBrain, texts: Sequence[str]) -> similarity.Matrix | None:
    try:
        # A dry run holds the lock, under which no model may run.
        if not brain.dry and (model := embedder(brain)):
            return model.vectors(texts)
    except BrainError as error:
        fall_back(error)
    return None


def classify_statements(brain: OpenBrain, new: list[Statement], uncovered: list[Statement]) -> None:
    """Sort each new statement into a conflict, an existing guideline or a new draft.

    `uncovered` are the statements that were looked at before, and that no guideline took.
    """
    texts = [each.text for each in new + uncovered]
    texts += [text for guideline in _joinable_guidelines(brain) for text in _texts(brain, guideline)]
    measure = TextVectors(brain, list(dict.fromkeys(texts)))
    with brain.transaction():
        _flag_conflicts(brain, contradictions.unassigned(brain, new), uncovered)
        _join_guidelines(brain, contradictions.unassigned(brain, new), measure)
        _draft_groups(
            brain, contradictions.unassigned(brain, new + uncovered), {each.id for each in new}, measure
        )


def _joinable_guidelines(brain: OpenBrain) -> list[Guideline]:
    """The guidelines that a new statement may join: active, proposed, and rejected drafts.

    A rejected draft goes on taking statements like its own, so that it does not return in other words.
    """
    return [
        each
        for each in brain.store.everything(GUIDELINES)
        if each.state in ("active", "proposed") or (each.state == "rejected" and not each.amends)
    ]


def _texts(brain: OpenBrain, guideline: Guideline) -> list[str]:
    latest = guideline.statements[-brain.settings(GuidelineSettings).largest_group :]
    return [guideline.text, *(each.text for each in current_statements(brain, latest))]


def _flag_conflicts(brain: OpenBrain, new: list[Statement], uncovered: list[Statement]) -> None:
    """Find the new statements that conflict with a guideline or with another statement.

    What goes against an active guideline proposes to amend it. Any other clash is a contradiction.
    """
    active = [(each, polarity_of(each.text)) for each in in_state(brain, "active")]
    waiting = [id for each in in_state(brain, "proposed") for id in each.statements]
    said = [
        (each, polarity_of(each.text))
        for each in uncovered + current_statements(brain, [*waiting, *contradictions.disputed(brain)])
    ]
    for statement in new:
        mine = polarity_of(statement.text)
        against = (
            each for each, theirs in active if mine.opposes(theirs) or replaces(each.text, statement.text)
        )
        if opposed := next(against, None):
            proposals.propose(brain, statement.text, [statement.id], RULES, amends=opposed.id)
            continue
        for other, theirs in said:
            if mine.opposes(theirs) or replaces(other.text, statement.text):
                contradictions.dispute(brain, other, statement)
        said.append((statement, mine))


def _join_guidelines(brain: OpenBrain, new: list[Statement], measure: TextVectors) -> None:
    placed = [
        (each, rows) for each in _joinable_guidelines(brain) if len(rows := measure.of(_texts(brain, each)))
    ]
    if not placed:
        return
    guidelines = [each for each, _ in placed]
    positions = np.array([similarity.centroid(rows) for _, rows in placed])
    for statement in new:
        scores = positions @ measure.of([statement.text])[0]
        scores[[statement.id in each.unrelated for each in guidelines]] = -1
        nearest = int(scores.argmax())
        if scores[nearest] >= measure.close:
            guidelines[nearest] = _join(brain, statement, guidelines[nearest], measure)


def _join(brain: OpenBrain, statement: Statement, guideline: Guideline, measure: TextVectors) -> Guideline:
    if polarity_of(statement.text).opposes(polarity_of(guideline.text)):
        return guideline
    rough = is_unedited_draft(brain, guideline)
    as_found = is_as_found(guideline, findings(brain).get(guideline.id))
    for_a_judge = guideline.state != "rejected" and not (rough or as_found)
    guideline = proposals.support(brain, guideline, statement.id, for_a_judge=for_a_judge)
    if rough and not as_found:
        wording = _wording(_texts(brain, guideline)[1:], measure)
        return proposals.revise(brain, guideline, wording, guideline.statements, RULES)
    return guideline


def _draft_groups(brain: OpenBrain, pool: list[Statement], new: set[str], measure: TextVectors) -> None:
    largest = brain.settings(GuidelineSettings).largest_group
    told, typed = instructions(brain), brain.local.read(LEDGER, Ledger).prompts
    # What was seen is only known in `local/`, but a group that a judge declined is known everywhere.
    declined = [
        {*each.statements} for each in brain.store.everything(GUIDELINES) if each.state == "withdrawn"
    ]
    for rows in similarity.average_link(measure.of([each.text for each in pool]), measure.group, largest):
        group = [pool[row] for row in rows]
        ids, texts = {each.id for each in group}, [each.text for each in sayings(group)]
        if len(texts) < 2 or not ids & new or ids in declined:
            continue
        prompts = tuple(dict.fromkeys(id for each in group for id in each.episodes if id in typed))
        # Orders that were typed during work share words by chance, so a mere topic is not enough.
        are_orders = all(each.aspect == "directive" and each.episode in typed for each in group)
        is_loose = are_orders and similarity.cohesion(measure.of(texts)) < measure.close
        wording = _wording(texts, measure)
        if not (is_loose or _is_found(brain, prompts, ids) or already_told(wording, told)):
            proposals.propose(brain, wording, [each.id for each in group], RULES, prompts=prompts)


def _is_found(brain: OpenBrain, prompts: Sequence[str], statements: set[str]) -> bool:
    """Whether a guideline has all these messages as its repeats, and no judge has called them unrelated."""
    found = (each for each in findings(brain).values() if prompts and {*prompts} <= {*each.prompts})
    guidelines = filter(None, (brain.store.get(GUIDELINES, each.id) for each in found))
    return any(statements.isdisjoint(each.unrelated) for each in guidelines)


def _wording(texts: list[str], measure: TextVectors) -> str:
    """The most central of a group's texts, oldest first. Those before an announced change do not count."""
    change = max((at for at, text in enumerate(texts) if announces_change(text)), default=0)
    texts = texts[change:] if len(measure.of(texts[change:])) else texts
    measured = [text for text in texts if len(measure.of([text]))]
    return measured[similarity.most_central(measure.of(measured))]
