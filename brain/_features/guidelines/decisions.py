"""What only the user does with a guideline. Nothing else makes one active."""

from collections.abc import Sequence

from brain._core.brain import OpenBrain
from brain._features.guidelines.model import GUIDELINES, LONGEST_TEXT, USER, Guideline, find_in_state, id_of
from brain._senses.errors import InputError
from brain._senses.text import one_line


def add(brain: OpenBrain, text: str, statements: Sequence[str] = ()) -> Guideline:
    """Make an active guideline in the user's words. One that already has these words is reused."""
    text = _checked(text)
    with brain.transaction() as tx:
        known = with_text(brain, text)
        if known and known.state == "proposed":
            known = approve(brain, known.id)
        id = known.id if known else free_id(brain, text)
        behind = dict.fromkeys([*(known.statements if known else ()), *statements])
        wanted = GUIDELINES.encode(
            {"text": text, "state": "active", "worded_by": USER, "statements": [*behind]}
        )
        # Both created and set, so that it is active even if another machine drafted these words first.
        new = None if known else wanted | GUIDELINES.encode({"created": tx.now})
        tx.write(GUIDELINES, id, "add", text, create=new, set=wanted)
        return brain.store.find(GUIDELINES, id)


def approve(brain: OpenBrain, id: str, text: str | None = None) -> Guideline:
    """Make a proposal active, in the words of `text` if given, and retire what it amends.

    It is one batch, so that undoing it also restores the amended guideline.
    """
    wording = {} if text is None else {"text": _checked(text), "worded_by": USER}
    with brain.transaction() as tx:
        proposal = find_in_state(brain, id, "proposed")
        # The text is set even when it is unchanged: a judge on another machine may have revised it since.
        wanted = {"state": "active", "text": proposal.text, "worded_by": proposal.worded_by} | wording
        approved = tx.change(GUIDELINES, proposal.id, "approve", wanted["text"], set=wanted)
        amended = brain.store.get(GUIDELINES, proposal.amends or "")
        if amended and amended.state == "active":
            if amended.check:  # New wording does not switch a check off.
                kept = {"check": amended.check}
                approved = tx.change(GUIDELINES, proposal.id, "check", wanted["text"], set=kept)
            reason = f"amended by {proposal.id}: {amended.text}"
            tx.change(GUIDELINES, amended.id, "retire", reason, set={"state": "retired"})
        return approved


def reject(brain: OpenBrain, id: str) -> Guideline:
    with brain.transaction() as tx:
        proposal = find_in_state(brain, id, "proposed")
        return tx.change(GUIDELINES, proposal.id, "reject", proposal.text, set={"state": "rejected"})


def edit(brain: OpenBrain, id: str, text: str) -> Guideline:
    text = _checked(text)
    with brain.transaction() as tx:
        guideline = find_in_state(brain, id, "active")
        return tx.change(GUIDELINES, guideline.id, "edit", text, set={"text": text, "worded_by": USER})


def retire(brain: OpenBrain, id: str) -> Guideline:
    with brain.transaction() as tx:
        guideline = find_in_state(brain, id, "active")
        return tx.change(GUIDELINES, guideline.id, "retire", guideline.text, set={"state": "retired"})


def with_text(brain: OpenBrain, text: str) -> Guideline | None:
    """The guideline that now has these words, a live one if there are several."""
    wanted = id_of(text)
    return next((each for each in brain.store.everything(GUIDELINES) if id_of(each.text) == wanted), None)


def free_id(brain: OpenBrain, text: str, amends: str | None = None) -> str:
    """An unused id for a guideline with these words.

    A guideline keeps its id when it is reworded, so the id of these words may be taken.
    """
    id = id_of(text, amends)
    while brain.store.get(GUIDELINES, id):
        id = id_of(text, id)
    return id


def _checked(text: str) -> str:
    if not text.strip() or len(text) > LONGEST_TEXT:
        raise InputError(f"A guideline needs a text of 1 to {LONGEST_TEXT:,} characters.")
    return one_line(text, LONGEST_TEXT)
