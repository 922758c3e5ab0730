"""What only the user does with a guideline. Nothing else makes one active."""

from collections.abc import Sequence

from brain._concepts.guidelines.model import GUIDELINES, LONGEST_TEXT, USER, Guideline, id_of
from brain._senses.errors import InputError
from brain._senses.text import one_line
from brain._store.mind import Mind


def add(mind: Mind, text: str, statements: Sequence[str] = ()) -> Guideline:
    text = _checked(text)
    with mind.transaction() as tx:
        known = with_text(mind, text)
        if known and known.state == "proposed":
            known = approve(mind, known.id)
        id = known.id if known else free_id(mind, text)
        behind = dict.fromkeys([*(known.statements if known else ()), *statements])
        wanted = GUIDELINES.encode(
            {"text": text, "state": "active", "worded_by": USER, "statements": [*behind]}
        )
        # Both created and set, so that it is active even if another machine drafted these words first.
        new = None if known else wanted | GUIDELINES.encode({"created": tx.now})
        tx.write(GUIDELINES, id, "add", text, create=new, set=wanted)
        return mind.store.find(GUIDELINES, id)


def approve(mind: Mind, id: str, text: str | None = None) -> Guideline:
    """One batch, so that undoing it also restores what the proposal amended."""
    wording = {} if text is None else {"text": _checked(text), "worded_by": USER}
    with mind.transaction() as tx:
        proposal = _in_state(mind, id, "proposed")
        # The text is set even when it is unchanged: a judge on another machine may have revised it since.
        wanted = {"state": "active", "text": proposal.text, "worded_by": proposal.worded_by} | wording
        approved = tx.change(GUIDELINES, proposal.id, "approve", wanted["text"], set=wanted)
        amended = mind.store.get(GUIDELINES, proposal.amends or "")
        if amended and amended.state == "active":
            reason = f"amended by {proposal.id}: {amended.text}"
            tx.change(GUIDELINES, amended.id, "retire", reason, set={"state": "retired"})
        return approved


def reject(mind: Mind, id: str) -> Guideline:
    with mind.transaction() as tx:
        proposal = _in_state(mind, id, "proposed")
        return tx.change(GUIDELINES, proposal.id, "reject", proposal.text, set={"state": "rejected"})


def edit(mind: Mind, id: str, text: str) -> Guideline:
    text = _checked(text)
    with mind.transaction() as tx:
        guideline = _in_state(mind, id, "active")
        return tx.change(GUIDELINES, guideline.id, "edit", text, set={"text": text, "worded_by": USER})


def retire(mind: Mind, id: str) -> Guideline:
    with mind.transaction() as tx:
        guideline = _in_state(mind, id, "active")
        return tx.change(GUIDELINES, guideline.id, "retire", guideline.text, set={"state": "retired"})


def with_text(mind: Mind, text: str) -> Guideline | None:
    """The guideline that now has these words, a live one if there are several."""
    wanted = id_of(text)
    return next((each for each in mind.store.everything(GUIDELINES) if id_of(each.text) == wanted), None)


def free_id(mind: Mind, text: str, amends: str | None = None) -> str:
    """A guideline keeps its id when it is reworded, so the id of these words may be taken."""
    id = id_of(text, amends)
    while mind.store.get(GUIDELINES, id):
        id = id_of(text, id)
    return id


def _in_state(mind: Mind, id: str, state: str) -> Guideline:
    guideline = mind.store.find(GUIDELINES, id)
    if guideline.state != state:
        raise InputError(f"Guideline {guideline.id} is {guideline.state}, not {state}.")
    return guideline


def _checked(text: str) -> str:
    if not text.strip() or len(text) > LONGEST_TEXT:
        raise InputError(f"A guideline needs a text of 1 to {LONGEST_TEXT:,} characters.")
    return one_line(text, LONGEST_TEXT)
