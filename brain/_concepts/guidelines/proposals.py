"""What rules and judges may do with guidelines: propose them, and change what is only proposed."""

from collections.abc import Sequence

from brain._concepts.guidelines.decisions import free_id
from brain._concepts.guidelines.model import GUIDELINES, Guideline, id_of
from brain._store.mind import Mind
from brain._store.mutation import Push

MOST_STATEMENTS = 1000
WITHDRAWN = "(withdrawn)"


def taken(mind: Mind) -> set[str]:
    """The statements that a guideline covers, or once covered."""
    return {
        id
        for each in mind.store.everything(GUIDELINES)
        if each.state != "withdrawn"
        for id in each.statements
    }


def was_decided(mind: Mind, text: str, amends: str | None = None) -> bool:
    """Whether the user has had these words before them, so that to propose them would be to nag."""
    wanted = id_of(text, amends)
    decided = (
        each for each in mind.store.everything(GUIDELINES) if each.state not in ("proposed", "withdrawn")
    )
    return any(id_of(each.text, each.amends if amends else None) == wanted for each in decided)


def propose(mind: Mind, text: str, statements: Sequence[str], by: str, amends: str | None = None) -> None:
    """A guideline has one waiting amendment at most, which later ones revise."""
    if was_decided(mind, text, amends):
        return
    with mind.transaction() as tx:
        if waiting := amendment_of(mind, amends):
            revise(mind, waiting, text, [*waiting.statements, *statements], by)
            return
        id = free_id(mind, text, amends)
        proposal = Guideline(id, text, "proposed", by, amends, tuple(statements), created=tx.now)
        tx.create(GUIDELINES, proposal, "propose", text)


def amendment_of(mind: Mind, id: str | None) -> Guideline | None:
    live = mind.store.items(GUIDELINES) if id else []
    return next((each for each in live if each.state == "proposed" and each.amends == id), None)


def revise(mind: Mind, proposal: Guideline, text: str, statements: Sequence[str], by: str) -> Guideline:
    if was_decided(mind, text, proposal.amends):
        return withdraw(mind, proposal, "the user has already decided on what it would say")
    wanted = {"text": text, "worded_by": by, "statements": tuple(dict.fromkeys(statements))}
    with mind.transaction() as tx:
        return tx.change(GUIDELINES, proposal.id, "revise", text, set=wanted, guard=("state", "text"))


def withdraw(mind: Mind, proposal: Guideline, why: str) -> Guideline:
    with mind.transaction() as tx:
        # Its words go too, since they may be those of a statement that the user had forgotten.
        gone = {"state": "withdrawn", "text": WITHDRAWN}
        return tx.change(GUIDELINES, proposal.id, "withdraw", why, set=gone, guard=("state",))


def support(mind: Mind, guideline: Guideline, statement: str, *, for_a_judge: bool) -> Guideline:
    """Count a statement as covered by a guideline, whose wording stays."""
    lists = ("statements", "unjudged") if for_a_judge else ("statements",)
    pushes = {name: Push([statement], MOST_STATEMENTS) for name in lists}
    with mind.transaction() as tx:
        return tx.change(GUIDELINES, guideline.id, "support", f"said again: {guideline.text}", push=pushes)


def weigh(mind: Mind, guideline: Guideline, judged: Sequence[str], unrelated: Sequence[str]) -> Guideline:
    """A judge has read these statements beside the guideline, and found some to be about something else."""
    wanted = {
        "statements": [id for id in guideline.statements if id not in unrelated],
        "unjudged": [id for id in guideline.unjudged if id not in judged],
        "unrelated": [*guideline.unrelated, *unrelated],
    }
    with mind.transaction() as tx:
        reason = f"{len(judged) - len(unrelated)} of {len(judged)} statements bear on: {guideline.text}"
        return tx.change(GUIDELINES, guideline.id, "weigh", reason, set=wanted, guard=("statements",))
