"""A tick begins by picking up what happened without a hook: new transcript lines and new commits."""

from datetime import timedelta
from typing import Annotated

from msgspec import Meta

from brain._store.mind import Mind
from brain._store.offer import Offer, Stage, Step
from brain._store.settings import Settings, about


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


def _transcripts(mind: Mind) -> None:
    if (settings := mind.settings(HostSettings)).transcripts:
        from brain._flows.intake import transcripts

        transcripts.pick_up(mind, mind.now() - timedelta(days=settings.days))


def _commits(mind: Mind) -> None:
    if (settings := mind.settings(HostSettings)).commits:
        from brain._flows.intake import commits

        commits.pick_up(mind, mind.now() - timedelta(days=settings.days))


def _prune(mind: Mind) -> None:
    from brain._senses import sessions

    if not mind.dry:
        sessions.clear(str(mind.root), mind.now() - timedelta(days=30))


OFFER = Offer(
    settings=(HostSettings,),
    steps=(Step("transcripts", Stage.SENSE, _transcripts), Step("commits", Stage.SENSE, _commits)),
    prune=_prune,
)
