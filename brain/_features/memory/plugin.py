"""Memory's part of a tick: keeping statements consistent after a merge or a hand edit."""

from brain._core import feed
from brain._core.brain import OpenBrain
from brain._core.plugin import Plugin, Stage, Step
from brain._features.memory.model import (
    ALIASES,
    EPISODES,
    FOLDER,
    STATEMENTS,
    RecallSettings,
    StatementSettings,
    is_forgotten,
)
from brain._text.embeddings import SemanticSettings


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
        if statements or episodes:
            sources = {each.episode for each in brain.store.items(STATEMENTS)}
            if forgotten := {id for id in sources if is_forgotten(brain, id)}:
                from brain._features.memory.statements import changes

                changes.forget(brain, forgotten)


def _remove_forgotten(brain: OpenBrain) -> None:
    if (brain.root / FOLDER).exists():
        from brain._features.memory.episodes.storage import remove_forgotten

        remove_forgotten(brain)


PLUGIN = Plugin(
    settings=(RecallSettings, StatementSettings, SemanticSettings),
    collections=(EPISODES, STATEMENTS, ALIASES),
    steps=(Step("orphans", Stage.SENSE, _retire_orphans), Step("statements", Stage.REVIEW, _supersede)),
    write_derived=_remove_forgotten,
)
