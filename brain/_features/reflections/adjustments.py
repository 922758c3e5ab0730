"""Adjustments: keeping what a reflection says to do next time, crediting it, and retiring it."""

import re
from collections.abc import Iterable, Iterator

from brain._core.brain import OpenBrain
from brain._features.pathways import links
from brain._features.reflections.model import ADJUSTMENTS, Adjustment, Reflection
from brain._senses.events import digest
from brain._senses.shell.safety import is_safe_advice
from brain._senses.text import count, one_line
from brain._store.mutation import Push
from brain._text.tokens import words

_WINDOW = 10
_DISPROVED_BY = 3  # Failures among the latest outcomes, if they also outnumber the successes.
_FILLER = frozenset(words("always never next time first use make sure check"))
# Advice of these words alone would fit any work.
_EMPTY = frozenset(
    words("""
        again avoid better care careful carefully continue differently error fail failure fix future good
        harder improve issue keep mistake n/a none nothing needed problem repeat task thing try work wrong
    """)
)
_ONLY_ASKS = re.compile(
    r"(?i)\W*(?:(?:find|figure|work) out|investigate|look into|understand|determine) "
    r"(?:why|what (?:went|caused)|the (?:root )?cause|the failure|further)"
)
_REPLACES = re.compile(r"\b(instead|rather than|no longer|after all)\b", re.I)


def keep_written(brain: OpenBrain, reflection: Reflection, failed: Iterable[str] = ()) -> None:
    """Keep the adjustments that an agent or a judge wrote. `failed` names the batch's work that failed."""
    names = list(failed)
    for text in filter(says_something, filter(is_safe_advice, reflection.adjustments)):
        about = next((name for name in names if topic(name) & topic(text)), "")
        keep(brain, reflection, one_line(text, 400), about)


def keep(brain: OpenBrain, reflection: Reflection, text: str, about: str, event: str | None = None) -> None:
    """Put one adjustment in force, in place of those it supersedes. One that was refuted stays out."""
    new = Adjustment(
        id=digest("adjustment", text.casefold().rstrip(".")),
        text=text,
        at=brain.now(),
        about=about,
        author=reflection.author,
        reflection=reflection.id,
        seq=brain.store.index().last_seq(),
        event=event,
    )
    with brain.transaction() as tx:
        kept = tx.create(ADJUSTMENTS, new, "learn", text)
        if kept.state in ("superseded", "archived"):
            fields = {"state": "active", "reflection": reflection.id}
            kept = tx.change(ADJUSTMENTS, kept.id, "restore", "said again", set=fields, guard=["state"])
        for old in brain.store.items(ADJUSTMENTS) if kept.state == "active" else ():
            if old.id != new.id and not old.approved and _supersedes(new, old):
                reason, state = f"by {new.id}: {text}", {"state": "superseded"}
                tx.change(ADJUSTMENTS, old.id, "supersede", reason, set=state, guard=["state", "approved"])


def credit(brain: OpenBrain) -> None:
    """Count each new outcome for the adjustments about its kind of work, and retire those it disproves."""
    in_force = {each.id: topic(f"{each.text} {each.about}") for each in brain.store.items(ADJUSTMENTS)}
    index = brain.store.index()
    due = [
        (id, cause, name, ok)
        for cause, name, ok, later_than in _work(brain)
        if (work := topic(name))
        for id in later_than
        if len(work & in_force[id]) >= min(2, len(work)) and not index.has_once((ADJUSTMENTS.name, id), cause)
    ]
    if due:
        with brain.transaction():
            for id, cause, name, ok in due:
                _count(brain, id, cause, name, ok)


def dismiss(brain: OpenBrain, id: str, reason: str = "") -> Adjustment:
    """Retire an adjustment for good."""
    with brain.transaction() as tx:
        found = brain.store.find(ADJUSTMENTS, id)
        return tx.change(ADJUSTMENTS, found.id, "dismiss", reason or found.text, set={"state": "dismissed"})


def says_something(point: str) -> bool:
    """Whether a point tells its reader anything, unlike "Find out why it failed" and "Be more careful"."""
    return bool(topic(point) - _EMPTY) and not _ONLY_ASKS.match(point)


def topic(text: str) -> set[str]:
    """The words that say what kind of work a text is about."""
    unprefixed = re.sub(r"^task |\b(instinct|reflex|skill|habit):", "", text)
    return {word for word in words(unprefixed) if not word.isdigit()} - _FILLER


def _supersedes(new: Adjustment, old: Adjustment) -> bool:
    """Whether the new one covers all that the old one is about, or says that it replaces its like."""
    now, before = topic(new.text), topic(old.text)
    share = len(now & before) / max(len(before), 1)
    return len(now & before) >= 2 and (share == 1 or (share >= 0.5 and bool(_REPLACES.search(new.text))))


def _work(brain: OpenBrain) -> Iterator[tuple[str, str, bool, list[str]]]:
    """Each unread outcome of a pathway or a task: its id, name and result, and the adjustments before it."""
    in_force, read = brain.store.items(ADJUSTMENTS), brain.local.read("adjustments", int)
    for each in links.outcomes(brain, after=max(read, min(each.seq for each in in_force))):
        yield each.id, each.pathway, each.ok, [one.id for one in in_force if one.seq < each.seq]
    for event in brain.activity.select(since=min(each.at for each in in_force), kinds=("task",), last=50):
        if event.ok is not None:
            yield (
                event.id,
                event.text,
                event.ok,
                [one.id for one in in_force if one.at < event.ts.replace(microsecond=0)],
            )


def _count(brain: OpenBrain, id: str, cause: str, name: str, ok: bool) -> None:
    with brain.transaction() as tx:
        counted = tx.change(
            ADJUSTMENTS,
            id,
            "outcome",
            f"{one_line(name, 80)} {'worked' if ok else 'failed'}",
            add={"successes" if ok else "failures": 1},
            push={"recent": Push([int(ok)], _WINDOW)},
            once=cause,
        )
        failures = counted.recent.count(0)
        is_refuted = failures >= _DISPROVED_BY and failures > sum(counted.recent)
        if is_refuted and counted.state == "active" and not counted.approved:
            reason = f"its work failed {failures} of the last {count(len(counted.recent), 'time')}"
            state = {"state": "disproved"}
            tx.change(ADJUSTMENTS, id, "disprove", reason, set=state, guard=["state", "approved"])
