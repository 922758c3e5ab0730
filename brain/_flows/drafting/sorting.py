"""One look at each new statement, by the rules. A judge may overrule what comes of it."""

from collections.abc import Sequence

import numpy as np

from brain._concepts.guidelines import (
    GUIDELINES,
    RULES,
    Guideline,
    GuidelineSettings,
    grouping,
    in_state,
    proposals,
)
from brain._concepts.guidelines.stance import stance
from brain._concepts.statements import Statement
from brain._flows.drafting import disputes
from brain._flows.drafting.evidence import behind, is_rough, sayings
from brain._likeness.embeddings import embedder, fall_back
from brain._senses.errors import BrainError
from brain._store.mind import Mind


class Measure:
    """Where some texts lie, by meaning or else by their words, with the thresholds of that measure."""

    def __init__(self, mind: Mind, texts: Sequence[str]) -> None:
        settings, vectors = mind.settings(GuidelineSettings), _embedded(mind, texts)
        self.close = settings.close_by_words if vectors is None else settings.close_by_meaning
        self.group = settings.group_by_words if vectors is None else settings.group_by_meaning
        self._vectors = grouping.word_vectors(texts) if vectors is None else vectors
        self._row = {text: row for row, text in enumerate(texts)}

    def of(self, texts: Sequence[str]) -> grouping.Matrix:
        """Another process may have brought a text since these were measured. That one has no say."""
        return self._vectors[[self._row[text] for text in texts if text in self._row]]


def _embedded(mind: Mind, texts: Sequence[str]) -> grouping.Matrix | None:
    try:
        # A dry run holds the lock, under which no model may run.
        if not mind.dry and (model := embedder(mind)):
            return model.vectors(texts)
    except BrainError as error:
        fall_back(error)
    return None


def look_at(mind: Mind, new: list[Statement], uncovered: list[Statement]) -> None:
    """`uncovered` are the statements that were looked at before, and that no guideline took."""
    texts = [each.text for each in new + uncovered]
    texts += [text for guideline in _attracting(mind) for text in _texts(mind, guideline)]
    measure = Measure(mind, list(dict.fromkeys(texts)))
    with mind.transaction():
        _oppose(mind, disputes.free(mind, new), uncovered)
        _join_guidelines(mind, disputes.free(mind, new), measure)
        _draft_groups(mind, disputes.free(mind, new + uncovered), {each.id for each in new}, measure)


def _attracting(mind: Mind) -> list[Guideline]:
    """A rejected draft goes on taking statements like its own, so that it does not return in other words."""
    return [
        each
        for each in mind.store.everything(GUIDELINES)
        if each.state in ("active", "proposed") or (each.state == "rejected" and not each.amends)
    ]


def _texts(mind: Mind, guideline: Guideline) -> list[str]:
    latest = guideline.statements[-mind.settings(GuidelineSettings).largest_group :]
    return [guideline.text, *(each.text for each in behind(mind, latest))]


def _oppose(mind: Mind, new: list[Statement], uncovered: list[Statement]) -> None:
    """What goes against an active guideline proposes to amend it. Any other clash is a contradiction."""
    active = [(each, stance(each.text)) for each in in_state(mind, "active")]
    waiting = [id for each in in_state(mind, "proposed") for id in each.statements]
    said = [
        (each, stance(each.text)) for each in uncovered + behind(mind, [*waiting, *disputes.disputed(mind)])
    ]
    for statement in new:
        mine = stance(statement.text)
        if opposed := next((guideline for guideline, theirs in active if mine.opposes(theirs)), None):
            proposals.propose(mind, statement.text, [statement.id], RULES, amends=opposed.id)
            continue
        for other, theirs in said:
            if mine.opposes(theirs):
                disputes.dispute(mind, other, statement)
        said.append((statement, mine))


def _join_guidelines(mind: Mind, new: list[Statement], measure: Measure) -> None:
    placed = [(each, rows) for each in _attracting(mind) if len(rows := measure.of(_texts(mind, each)))]
    if not placed:
        return
    guidelines = [each for each, _ in placed]
    positions = np.array([grouping.position(rows) for _, rows in placed])
    for statement in new:
        likeness = positions @ measure.of([statement.text])[0]
        likeness[[statement.id in each.unrelated for each in guidelines]] = -1
        nearest = int(likeness.argmax())
        if likeness[nearest] >= measure.close:
            guidelines[nearest] = _join(mind, statement, guidelines[nearest], measure)


def _join(mind: Mind, statement: Statement, guideline: Guideline, measure: Measure) -> Guideline:
    if stance(statement.text).opposes(stance(guideline.text)):
        return guideline
    rough = is_rough(mind, guideline)
    for_a_judge = guideline.state != "rejected" and not rough
    guideline = proposals.support(mind, guideline, statement.id, for_a_judge=for_a_judge)
    if rough:
        central = _most_central(_texts(mind, guideline)[1:], measure)
        return proposals.revise(mind, guideline, central, guideline.statements, RULES)
    return guideline


def _draft_groups(mind: Mind, pool: list[Statement], new: set[str], measure: Measure) -> None:
    largest = mind.settings(GuidelineSettings).largest_group
    # What was seen is only known in `local/`, but a group that a judge declined is known everywhere.
    declined = [{*each.statements} for each in mind.store.everything(GUIDELINES) if each.state == "withdrawn"]
    for rows in grouping.average_link(measure.of([each.text for each in pool]), measure.group, largest):
        group = [pool[row] for row in rows]
        ids = {each.id for each in group}
        if len(sayings(group)) >= 2 and ids & new and ids not in declined:
            central = _most_central([each.text for each in sayings(group)], measure)
            proposals.propose(mind, central, [each.id for each in group], RULES)


def _most_central(texts: list[str], measure: Measure) -> str:
    measured = [text for text in texts if len(measure.of([text]))]
    return measured[grouping.most_central(measure.of(measured))]
