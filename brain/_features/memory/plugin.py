"""Memory's part of a tick: notes, answers to loops, summaries, and keeping statements consistent."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from brain._core import feed
from brain._core.brain import OpenBrain
from brain._core.plugin import Plugin, Stage, Step
from brain._features.loops.model import LOOPS
from brain._features.memory.model import (
    ALIASES,
    ENTITIES,
    EPISODES,
    FOLDER,
    STATEMENTS,
    RecallSettings,
    StatementSettings,
)
from brain._text.embeddings import SemanticSettings, uses_embeddings

if TYPE_CHECKING:
    from brain._core.question import Topic

_SUPERSEDED_KEPT = 100  # In the live file, which is rewritten at every change.


def _keep_notes(brain: OpenBrain) -> None:
    for events in brain.activity.unread("notes"):
        if notes := [event for event in events if event.kind == "note"]:
            from brain._features.memory import exchange

            exchange.keep_notes(brain, notes)


def answer_loops(brain: OpenBrain) -> None:
    """Put the new and changed episodes to the live loops."""
    with feed.unread(brain, EPISODES, "loops-episodes") as ids:
        if ids and brain.store.items(LOOPS):
            from brain._features.memory import exchange

            exchange.put_to_loops(brain, ids)


def _needs_time(brain: OpenBrain) -> bool:
    """Whether reading episodes would load a model, or build their index from nothing."""
    return uses_embeddings(brain) or not (brain.root / "local" / "episodes.sqlite").exists()


def _summarise(brain: OpenBrain) -> None:
    with feed.unread(brain, EPISODES, "summaries-followed") as ids:
        if ids:
            from brain._features.memory.episodes import summaries

            summaries.write(brain, ids)


def _supersede(brain: OpenBrain) -> None:
    """End outdated values if any statement has changed.

    Two clones, or a hand edit, can leave two values where only one can hold.
    """
    with feed.unread(brain, STATEMENTS, "statements-followed") as changed:
        if changed:
            from brain._features.memory.statements import ledger

            ledger.supersede_outdated(brain)


def _retire_orphans(brain: OpenBrain) -> None:
    """Retire the statements that one clone took from an episode while another forgot it."""
    with (
        feed.unread(brain, STATEMENTS, "orphans-statements") as statements,
        feed.unread(brain, EPISODES, "orphans-episodes") as episodes,
    ):
        if (statements or episodes) and (ended := brain.store.items(EPISODES, finished=True)):
            sources = {each.episode for each in brain.store.everything(STATEMENTS) if not each.forgotten}
            if forgotten := sources.intersection(each.id for each in ended if each.state == "forgotten"):
                from brain._features.memory.statements import changes

                changes.forget(brain, forgotten)


def _archive_superseded(brain: OpenBrain) -> None:
    now, live = brain.now(), brain.store.items(STATEMENTS)
    ended = sorted(
        (s.invalid_at, s.id) for s in live if s.is_superseded and s.invalid_at and s.invalid_at < now
    )
    if old := ended[:-_SUPERSEDED_KEPT]:
        with brain.transaction() as tx:
            for _, id in old:
                tx.change(
                    STATEMENTS, id, "archive", "long superseded", set={"state": "archived"}, guard=["state"]
                )


def _remove_forgotten(brain: OpenBrain) -> None:
    if (brain.root / FOLDER).exists():
        from brain._features.memory.episodes.storage import remove_forgotten

        remove_forgotten(brain)


def _topics() -> "Sequence[Topic]":
    from brain._features.memory.statements import types

    return (types.TOPIC,)


PLUGIN = Plugin(
    settings=(RecallSettings, StatementSettings, SemanticSettings),
    collections=(EPISODES, STATEMENTS, ALIASES, ENTITIES),
    steps=(
        Step("orphans", Stage.SENSE, _retire_orphans, urgent=True),
        Step("notes", Stage.READ, _keep_notes),
        Step("answers", Stage.READ, answer_loops, slow=_needs_time, urgent=True),
        Step("statements", Stage.REVIEW, _supersede),
        Step("summaries", Stage.REFLECT, _summarise, slow=True),
    ),
    topics=_topics,
    prune=_archive_superseded,
    write_derived=_remove_forgotten,
)
