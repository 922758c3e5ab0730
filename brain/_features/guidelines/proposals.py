"""What rules and judges may do with guidelines: propose them, and change what is only proposed."""

from collections.abc import Sequence

from msgspec.structs import replace

from brain._core.brain import OpenBrain
from brain._features.guidelines.decisions import free_id
from brain._features.guidelines.model import GUIDELINES, RULES, Guideline, id_of
from brain._features.guidelines.repeats.model import MOST_PROMPTS, Finding
from brain._store.mutation import Push

MOST_STATEMENTS = 1000
WITHDRAWN = "(withdrawn)"


def covered_statements(brain: OpenBrain) -> set[str]:
    """The statements that a guideline covers, or once covered."""
    return {
        id
        for each in brain.store.everything(GUIDELINES)
        if each.state != "withdrawn"
        for id in each.statements
    }


def was_decided(brain: OpenBrain, text: str, amends: str | None = None) -> bool:
    """Whether the user has already approved, rejected or retired these words."""
    wanted = id_of(text, amends)
    decided = (
        each for each in brain.store.everything(GUIDELINES) if each.state not in ("proposed", "withdrawn")
    )
    return any(id_of(each.text, each.amends if amends else None) == wanted for each in decided)


def propose(
    brain: OpenBrain,
    text: str,
    statements: Sequence[str],
    by: str,
    amends: str | None = None,
    prompts: tuple[str, ...] = (),
) -> None:
    """Propose a guideline, unless the user has already decided on these words.

    A guideline has one waiting amendment at most, which later ones revise.
    """
    if was_decided(brain, text, amends):
        return
    with brain.transaction() as tx:
        if waiting := amendment_of(brain, amends):
            revise(brain, waiting, text, [*waiting.statements, *statements], by)
            return
        id = free_id(brain, text, amends)
        proposal = Guideline(
            id, text, "proposed", by, amends, tuple(statements), created=tx.now, prompts=prompts
        )
        tx.create(GUIDELINES, proposal, "propose", text)


def propose_finding(brain: OpenBrain, finding: Finding, statements: Sequence[str] = ()) -> None:
    """Propose a rule that was found in the user's messages, or revive it if it was withdrawn."""
    id, text, prompts = finding.id, finding.text, finding.prompts
    with brain.transaction() as tx:
        if brain.store.get(GUIDELINES, id):
            wanted = {"state": "proposed", "text": text, "prompts": prompts, "statements": statements}
            tx.change(GUIDELINES, id, "propose", text, set=wanted, guard=("state",))
        else:
            proposal = Guideline(id, text, "proposed", RULES, created=tx.now, prompts=prompts)
            tx.create(GUIDELINES, replace(proposal, statements=tuple(statements)), "propose", text)


def amendment_of(brain: OpenBrain, id: str | None) -> Guideline | None:
    """The waiting proposal that amends the guideline with this id, if any."""
    live = brain.store.items(GUIDELINES) if id else []
    return next((each for each in live if each.state == "proposed" and each.amends == id), None)


def revise(brain: OpenBrain, proposal: Guideline, text: str, statements: Sequence[str], by: str) -> Guideline:
    """Replace a proposal's text and statements, or withdraw it if the user has decided on that text."""
    if was_decided(brain, text, proposal.amends):
        return withdraw(brain, proposal, "the user has already decided on what it would say")
    wanted = {"text": text, "worded_by": by, "statements": tuple(dict.fromkeys(statements))}
    with brain.transaction() as tx:
        return tx.change(GUIDELINES, proposal.id, "revise", text, set=wanted, guard=("state", "text"))


def withdraw(brain: OpenBrain, proposal: Guideline, why: str) -> Guideline:
    """Withdraw a proposal, and erase its text."""
    with brain.transaction() as tx:
        # Its words go too, since they may be those of a statement that the user had forgotten.
        gone = {"state": "withdrawn", "text": WITHDRAWN}
        return tx.change(GUIDELINES, proposal.id, "withdraw", why, set=gone, guard=("state",))


def decline(brain: OpenBrain, proposal: Guideline, why: str) -> None:
    """Withdraw a proposal on a judge's word, so that saying it again does not bring it back."""
    with brain.transaction() as tx:
        tx.change(
            GUIDELINES, proposal.id, "weigh", why, set={"worded_by": brain.store.actor}, guard=("state",)
        )
        withdraw(brain, proposal, why)


def merge(brain: OpenBrain, same: Sequence[Guideline], text: str) -> None:
    """Let the first of some proposals stand for them all, in a judge's words."""
    kept, *others = same
    with brain.transaction() as tx:
        for other in others:
            why = f"merged into {kept.id}"
            if other.prompts:
                merged = {"worded_by": brain.store.actor, "merged_into": kept.id}
                tx.change(GUIDELINES, other.id, "weigh", why, set=merged, guard=("state",))
            withdraw(brain, other, why)
        prompts = [*dict.fromkeys(id for each in same for id in each.prompts)][-MOST_PROMPTS:]
        tx.change(GUIDELINES, kept.id, "support", text, set={"prompts": prompts}, guard=("state",))
        revise(brain, kept, text, [id for each in same for id in each.statements], brain.store.actor)


def support(brain: OpenBrain, guideline: Guideline, statement: str, *, for_a_judge: bool) -> Guideline:
    """Count a statement as covered by a guideline, whose wording stays."""
    lists = ("statements", "unjudged") if for_a_judge else ("statements",)
    pushes = {name: Push([statement], MOST_STATEMENTS) for name in lists}
    with brain.transaction() as tx:
        return tx.change(GUIDELINES, guideline.id, "support", f"said again: {guideline.text}", push=pushes)


def record_relevance(
    brain: OpenBrain, guideline: Guideline, judged: Sequence[str], unrelated: Sequence[str]
) -> Guideline:
    """Mark statements as judged against a guideline, and take the unrelated ones out of it."""
    wanted = {
        "statements": [id for id in guideline.statements if id not in unrelated],
        "unjudged": [id for id in guideline.unjudged if id not in judged],
        "unrelated": [*guideline.unrelated, *unrelated],
    }
    with brain.transaction() as tx:
        reason = f"{len(judged) - len(unrelated)} of {len(judged)} statements bear on: {guideline.text}"
        return tx.change(GUIDELINES, guideline.id, "weigh", reason, set=wanted, guard=("statements",))
