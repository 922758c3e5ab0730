"""The first and last part of a tick: reading new transcript lines and commits, and pruning old activity."""

from collections.abc import Iterator
from datetime import timedelta
from typing import Annotated

from msgspec import Meta

from brain._core.brain import OpenBrain
from brain._core.plugin import Plugin, Stage, Step
from brain._core.settings import Settings, StoreSettings, about
from brain._senses import files
from brain._senses.text import count


class HostSettings(Settings, frozen=True):
    section = "hosts"
    transcripts: Annotated[
        bool, Meta(description="Whether tick reads this project's new transcript lines")
    ] = True
    commits: Annotated[bool, Meta(description="Whether tick reads this project's new commits")] = True
    days: Annotated[int, about("How far back tick looks for either; `import` takes older transcripts")] = 7
    tick_seconds: Annotated[
        float, about("A hook's tick begins no step later than this", least=0.1, most=5)
    ] = 2
    prompt_items: Annotated[int, about("Items added to one prompt, at most")] = 3
    prompt_likeness: Annotated[float, about("How like a prompt an item must be to be added", most=1)] = 0.2


def _transcripts(brain: OpenBrain) -> None:
    from brain._app.intake import transcripts

    transcripts.follow_noted(brain)
    if (settings := brain.settings(HostSettings)).transcripts:
        transcripts.import_recent_transcripts(brain, brain.now() - timedelta(days=settings.days))


def _commits(brain: OpenBrain) -> None:
    if (settings := brain.settings(HostSettings)).commits:
        from brain._app.intake import commits

        commits.import_new_commits(brain, brain.now() - timedelta(days=settings.days))


def _prune_sessions(brain: OpenBrain) -> None:
    from brain._senses.hook import sessions

    if not brain.dry:
        sessions.clear(str(brain.root), brain.now() - timedelta(days=30))


def _prune_activity(brain: OpenBrain) -> Iterator[str]:
    """Delete old raw activity and abandoned temporary files, and yield a line for each of the two."""
    days = brain.settings(StoreSettings).activity_days
    if removed := brain.activity.prune(brain.now() - timedelta(days=days)):
        yield f"{count(len(removed), 'day')} of raw activity, learned from over {days} days ago"
    drafts = [] if brain.dry else [*brain.root.glob("*.[0-9]*.tmp"), *brain.root.glob("*/*.[0-9]*.tmp")]
    drafts = [draft for draft in drafts if not files.leads_outside(draft, brain.root)]
    if cleared := sum(map(files.discard_if_abandoned, drafts)):
        yield f"{count(cleared, 'half-written file')}, left by a crash"


def _prune(brain: OpenBrain) -> Iterator[str]:
    _prune_sessions(brain)
    return _prune_activity(brain)


PLUGIN = Plugin(
    settings=(HostSettings,),
    steps=(
        Step("transcripts", Stage.SENSE, _transcripts, urgent=True),
        Step("commits", Stage.SENSE, _commits, urgent=True),
    ),
    prune=_prune,
)
