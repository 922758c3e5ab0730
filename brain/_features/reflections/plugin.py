"""The reflections' part of a tick, the briefing, the inbox and pruning."""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from functools import partial
from typing import TYPE_CHECKING

from brain._core.brain import OpenBrain
from brain._core.plugin import Decision, Line, Plugin, Section, Stage, Step
from brain._features.memory.model import is_forgotten
from brain._features.reflections.journal import READER, advice, in_order, latest, outcomes_after
from brain._features.reflections.model import ADJUSTMENTS, REFLECTIONS, Adjustment, ReflectionSettings
from brain._senses.errors import InputError
from brain._senses.text import count, one_line, quote

if TYPE_CHECKING:
    from brain._core.question import Topic

_BRIEFED_CAUSES = 4
_PROVEN_BY = 3  # More successes than failures.


def reflect_if_due(brain: OpenBrain) -> None:
    """Reflect if the batch has gone quiet or run long, and holds a failure, a task or enough events."""
    previous, settings, now = latest(brain), brain.settings(ReflectionSettings), brain.now()
    outcomes, start = outcomes_after(brain, previous), brain.activity.position(READER)
    if not outcomes and brain.activity.end() <= start:
        return
    first = next((chunk for chunk, _ in brain.activity.after(start)), [])
    times = [each.timestamp for each in outcomes] + [event.ts for event in first]
    last = max(filter(None, [*times, brain.activity.latest()]))
    quiet = now - last >= timedelta(minutes=settings.quiet_minutes)
    overdue = now - min(times) >= timedelta(hours=settings.longest_hours)
    eventful = any("failures" in (each.add or {}) for each in outcomes) or any(
        event.ok is False or event.kind == "task" for event in first
    )
    if (quiet or overdue) and (eventful or len(outcomes) + len(first) >= settings.least_events):
        from brain._features.reflections.batches import write_up

        write_up(brain)


def review_adjustments(brain: OpenBrain) -> None:
    """Credit the adjustments in force, and retire those that quote a forgotten episode."""
    seq = brain.store.index().last_seq()
    has_news = seq != brain.local.read("adjustments", int) or brain.activity.has_unread("adjustments")
    if has_news and (in_force := brain.store.items(ADJUSTMENTS)):
        from brain._features.reflections import adjustments

        end = brain.activity.end()
        adjustments.credit(brain)
        brain.local.write("adjustments", seq)
        brain.activity.advance("adjustments", end)
        for each in in_force:
            if _is_forgotten(brain, each):
                adjustments.dismiss(brain, each.id, "its episode was forgotten")


def brief(brain: OpenBrain) -> Iterator[Line]:
    """The adjustments in force, those first that have done best and are newest, and the latest causes."""
    now = brain.now()
    for each in brain.store.items(ADJUSTMENTS):
        if each.approved:
            yield Line(Section.INSTRUCTIONS, each.approved, "adjustment", each.id)
        elif not _is_forgotten(brain, each):
            rank = min(each.successes - each.failures, _PROVEN_BY) - (now - each.at) / timedelta(days=7)
            yield Line(Section.ADJUSTMENTS, _sentence(each), "adjustment", each.id, rank)
    reflection, days = latest(brain), brain.settings(ReflectionSettings).briefed_days
    if reflection and now - reflection.at <= timedelta(days=days):
        for text in advice(reflection, _BRIEFED_CAUSES):
            yield Line(Section.SCARS, text, "root cause", reflection.id)


def _sentence(adjustment: Adjustment) -> str:
    text = adjustment.text
    if adjustment.author != "rules":
        text = f"In a model's words: {quote(f'Next time: {text}', 420)}"
        text += adjustment.about and f", after {one_line(adjustment.about)} failed"
    tries = adjustment.successes + adjustment.failures
    return (
        f"{text}; such work has worked {adjustment.successes} of {count(tries, 'time')} since."
        if tries
        else text
    )


def _is_forgotten(brain: OpenBrain, adjustment: Adjustment) -> bool:
    return not adjustment.approved and bool(adjustment.event and is_forgotten(brain, adjustment.event))


def inbox(brain: OpenBrain) -> Iterator[Decision]:
    """A model's adjustments after which the work has gone well, to be made instructions."""
    for each in brain.store.items(ADJUSTMENTS):
        if each.author != "rules" and not each.approved and each.successes - each.failures >= _PROVEN_BY:
            yield Decision(
                id=each.id,
                kind="adjustment",
                title=each.text,
                evidence=(
                    f"A model wrote this. Such work has since worked {each.successes} of "
                    f"{each.successes + each.failures} times.",
                    "Approval makes it your instruction, and rejection retires it.",
                ),
                approve=partial(_approve, text=each.text, id=each.id),
                edit=partial(_approve, id=each.id),
                reject=partial(_reject, id=each.id),
            )


def _approve(brain: OpenBrain, text: str, *, id: str) -> None:
    if not (text := one_line(text, 1_000)):
        raise InputError("The instruction is empty.")
    with brain.transaction() as tx:
        tx.change(ADJUSTMENTS, id, "approve", text, set={"approved": text})


def _reject(brain: OpenBrain, *, id: str) -> None:
    from brain._features.reflections import adjustments

    adjustments.dismiss(brain, id, "the user rejected it")


def prune(brain: OpenBrain) -> None:
    if old := in_order(brain)[: -brain.settings(ReflectionSettings).keep]:
        with brain.transaction() as tx:
            for each in old:
                tx.change(
                    REFLECTIONS, each.id, "archive", "superseded", set={"state": "archived"}, guard=["state"]
                )


def _topics() -> "Sequence[Topic]":
    from brain._features.reflections.questions import TOPICS

    return TOPICS


PLUGIN = Plugin(
    settings=(ReflectionSettings,),
    collections=(REFLECTIONS, ADJUSTMENTS),
    steps=(
        Step("adjustments", Stage.REVIEW, review_adjustments, urgent=True),
        Step("reflect", Stage.REFLECT, reflect_if_due, urgent=True),
    ),
    brief=brief,
    inbox=inbox,
    prune=prune,
    topics=_topics,
)
