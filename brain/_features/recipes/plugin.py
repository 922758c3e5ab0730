"""Recipes in a tick, the briefing, the status and pruning."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import timedelta

from brain._core.brain import OpenBrain
from brain._core.plugin import Gauge, Line, Plugin, Section, Stage, Step
from brain._features.recipes.model import JOBS, RECIPES, Recipe, RecipeSettings
from brain._store.staging import MARK

_READER = "recipes"
_MOST_BRIEFED = 12
_MOST_OF_A_JOB = 5
_RARE = 4  # A way to do a task that is used this many times less than another is not briefed.
_PROJECT_FILE = re.compile(r"/([\w.-]+\.\w*proj)?(?= |$)")  # A project's folder names it as well.


def ordered(recipes: Iterable[Recipe]) -> list[Recipe]:
    """Recipes by job, and within a job the most used first."""
    places = {job: at for at, job in enumerate(JOBS)}
    return sorted(recipes, key=lambda each: (places.get(each.job, len(places)), -each.sessions, each.id))


def brief(brain: OpenBrain) -> Iterator[Line]:
    """The most used recipe of each job, and then the most used of the rest."""
    # What a redaction has cut into can no longer be run.
    recipes = ordered(each for each in brain.store.items(RECIPES) if MARK not in each.command + each.folder)
    ahead: Counter[str] = Counter()
    worth = {}
    for recipe in recipes:
        is_rare = ahead[recipe.job] >= _MOST_OF_A_JOB or any(_outweighs(other, recipe) for other in recipes)
        if recipe.pinned or not is_rare:
            ahead[recipe.job] += 1
            worth[recipe] = (recipe.pinned, ahead[recipe.job] == 1, recipe.sessions / ahead[recipe.job])
    chosen = sorted(worth, key=worth.__getitem__, reverse=True)[:_MOST_BRIEFED]
    for at, recipe in enumerate(ordered(chosen)):
        yield Line(Section.RECIPES, recipe.text, "recipe", recipe.id, rank=-at)


def status(brain: OpenBrain) -> Iterator[Gauge]:
    if recipes := brain.store.items(RECIPES):
        yield Gauge("recipes", f"{len(recipes)} active", {"active": len(recipes)})


def prune(brain: OpenBrain) -> None:
    """Retire the recipes that the work has long gone on without. A project at rest keeps them."""
    days = brain.settings(RecipeSettings).stale_days
    if latest := brain.activity.latest(["command"]):
        for recipe in brain.store.items(RECIPES):
            if recipe.last_used and latest - recipe.last_used > timedelta(days=days):
                from brain._features.recipes.learner import retire

                with brain.transaction() as tx:
                    retire(brain, tx, recipe, f"not used for {days} days")


def _outweighs(one: Recipe, other: Recipe) -> bool:
    """Whether one recipe makes another not worth a line."""
    if one.folder != other.folder:  # A task runner works from any folder, and a few sessions are in one.
        return one.command == other.command and one.sessions > _RARE**2 * other.sessions
    if one.job != other.job or one is other:
        return False
    ours, theirs = (_PROJECT_FILE.sub("", each.command) for each in (one, other))
    if ours == theirs:
        return (one.sessions, other.id) > (other.sessions, one.id)
    is_instance = "<path>" in ours and re.fullmatch(
        re.escape(ours).replace("<path>", r"(?!\./\.\.\.)\S\S+"), theirs
    )
    return bool(is_instance) or (one.task == other.task and one.sessions > _RARE * other.sessions)


def _learn(brain: OpenBrain) -> None:
    if brain.activity.has_unread(_READER):
        with brain.store.locked():  # A hook and a tick must not both take the same batch.
            for events in brain.activity.unread(_READER):
                if any(event.kind == "command" for event in events):  # Often there are only new commits.
                    from brain._features.recipes import learner

                    learner.learn(brain, events)


PLUGIN = Plugin(
    settings=(RecipeSettings,),
    collections=(RECIPES,),
    steps=(Step("recipes", Stage.LEARN, _learn, urgent=True),),
    brief=brief,
    status=status,
    prune=prune,
)
