"""Drafting guidelines, as a part of tick and of the inbox."""

from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial

from brain._concepts.episodes import EPISODES
from brain._concepts.guidelines import (
    CONTRADICTIONS,
    GUIDELINES,
    RULES,
    Guideline,
    GuidelineSettings,
    in_state,
)
from brain._concepts.statements import STATEMENTS
from brain._likeness.embeddings import SemanticSettings
from brain._store import arrivals
from brain._store.mind import Mind
from brain._store.offer import Decision, Offer, Stage, Step

_READER = "preferences"
_CHUNK = 2_000
_CITED = 12


def note_prompts(mind: Mind) -> None:
    for events in mind.activity.unread(_READER):
        # What a subagent takes for its user is the agent.
        prompts = [
            each for each in events if (each.kind, each.speaker, each.agent) == ("message", "user", "")
        ]
        if prompts and mind.settings(GuidelineSettings).from_prompts:
            from brain._flows.drafting import noting

            noting.note_prompts(mind, prompts)


def note_episodes(mind: Mind) -> None:
    with arrivals.unread(mind, EPISODES, "preferences-followed") as ids:
        if ids and mind.settings(GuidelineSettings).from_prompts:
            from brain._flows.drafting import noting

            for start in range(0, len(ids), _CHUNK):
                noting.note_episodes(mind, ids[start : start + _CHUNK])


def draft_if_due(mind: Mind) -> None:
    with ExitStack() as stack:
        followed = (STATEMENTS, GUIDELINES, CONTRADICTIONS)
        changed = [
            stack.enter_context(arrivals.unread(mind, each, f"drafting-{each.name}")) for each in followed
        ]
        if any(changed):
            from brain._flows.drafting import passes

            if passes.drafts_here(mind):
                passes.draft(mind)


def _draft_by_words(mind: Mind) -> None:
    """A hook may not load a model, so with embeddings turned on the statements wait for a full tick."""
    if not mind.settings(SemanticSettings).enabled:
        draft_if_due(mind)


def _draft_by_meaning(mind: Mind) -> None:
    if mind.settings(SemanticSettings).enabled:
        draft_if_due(mind)


def _inbox(mind: Mind) -> Iterator[Decision]:
    if mind.store.items(CONTRADICTIONS):
        from brain._flows.drafting import disputes

        yield from disputes.decisions(mind)
    for proposal in in_state(mind, "proposed"):
        if decision := _decision(mind, proposal):
            yield decision


def _decision(mind: Mind, proposal: Guideline) -> Decision | None:
    from brain._concepts.guidelines import decisions
    from brain._flows.drafting.evidence import behind, cited

    statements = behind(mind, proposal.statements)
    if len(statements) < len(proposal.statements):
        return None  # The next drafting pass withdraws it.
    amended = mind.store.get(GUIDELINES, proposal.amends or "")
    evidence = [f'It would replace "{amended.text}"'] if amended else []
    if proposal.worded_by == RULES:
        evidence.append(f"The {'latest' if amended else 'most central'} statement, as it was said.")
    else:
        evidence.append(f"Worded by {proposal.worded_by}.")
    return Decision(
        id=proposal.id,
        kind="guideline",
        title=proposal.text,
        evidence=(*evidence, *map(cited, statements[-_CITED:])),
        approve=partial(decisions.approve, id=proposal.id),
        reject=partial(decisions.reject, id=proposal.id),
        edit=lambda mind, text: decisions.approve(mind, proposal.id, text),
    )


OFFER = Offer(
    steps=(
        Step("preferences", Stage.LEARN, note_prompts),
        Step("preferences", Stage.LEARN, note_episodes, slow=True),  # It needs the episodes' index.
        Step("guidelines", Stage.REFLECT, _draft_by_words),
        Step("guidelines", Stage.REFLECT, _draft_by_meaning, slow=True),
    ),
    inbox=_inbox,
)
