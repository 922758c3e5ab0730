"""Instincts in the briefing and the inbox. One is an instruction only if the user wrote or approved it."""

from collections.abc import Iterator
from functools import partial

from brain._core.brain import OpenBrain
from brain._core.plugin import Decision, Line, Section
from brain._features.pathways.model import PATHWAYS, Pathway
from brain._senses.events import digest
from brain._senses.secrets.mask import mask
from brain._senses.text import one_line, quote
from brain._store.approval import written_by_hand

_LONGEST_NOTE = 120


def brief(brain: OpenBrain) -> Iterator[Line]:
    for pathway, note in _instincts(brain):
        if note is not None:
            yield Line(Section.INSTRUCTIONS, _order(pathway, note), "instinct", pathway.id, pathway.weight)
        elif not pathway.rejected:
            text = f"Recorded: {quote(pathway.id, 200)}{_example(pathway.good_note)}"
            yield Line(Section.UNAPPROVED, text, "instinct", pathway.id, pathway.weight)


def inbox(brain: OpenBrain) -> Iterator[Decision]:
    for pathway, approved in _instincts(brain):
        if approved is None and not pathway.rejected:
            note = one_line(pathway.good_note or "", _LONGEST_NOTE)
            yield Decision(
                id=digest(pathway.id, note),  # So that a note which came after the listing is not approved.
                kind="instinct",
                title=_order(pathway, note),
                evidence=("Any agent can record an instinct, so it is only quoted until you approve it.",),
                approve=partial(_approve, note=note, pathway=pathway),
                edit=partial(_approve, pathway=pathway),
                reject=partial(_reject, pathway=pathway),
            )


def _instincts(brain: OpenBrain) -> Iterator[tuple[Pathway, str | None]]:
    """Each instinct with the note that the user wrote or approved, or None if they did neither."""
    for pathway in brain.store.items(PATHWAYS):
        if pathway.kind == "instinct" and pathway.approved is not None:
            yield pathway, pathway.approved
        elif pathway.kind == "instinct":
            own = written_by_hand(brain.store.index(), PATHWAYS, pathway.id)
            yield pathway, (own.get("notes") or "") if "id" in own else None


def _approve(brain: OpenBrain, note: str, *, pathway: Pathway) -> None:
    note = one_line(mask(note), _LONGEST_NOTE)
    with brain.transaction() as tx:
        tx.change(PATHWAYS, pathway.id, "approve", _order(pathway, note), set={"approved": note})


def _reject(brain: OpenBrain, *, pathway: Pathway) -> None:
    with brain.transaction() as tx:
        tx.change(PATHWAYS, pathway.id, "reject", "not an instruction", set={"rejected": True})


def _order(pathway: Pathway, note: str) -> str:
    return f"Always follow {pathway.id}{_example(note)}"


def _example(note: str | None) -> str:
    return f", as in {quote(note, _LONGEST_NOTE)}" if note else ""
