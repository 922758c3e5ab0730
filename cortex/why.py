"""`brain why`."""

from collections.abc import Iterator
from itertools import groupby

import click

from brain import Brain
from brain._app.history.stories import Story, Turn
from brain._senses.text import one_line, quote
from brain._store.event import Event
from cortex._command import Result, command
from cortex._show import bold, dim, moment

RUN = 4  # Of a longer run of like changes, the first and the last few are shown.
# The rest are regular verbs.
VERBS = {
    "neurogenesis": "Began",
    "outcome": "Tried",
    "hold": "Reviewed",
    "undo": "Undone",
    "fix": "Fix found",
    "repeat": "Mistake",
    "chance": "No mistake",
    "trigger": "Trigger",
    "stop": "Set to stop",
    "forget": "Forgotten",
    "withdraw": "Withdrawn",
    "classify": "Classified",
}
_CALLS = {"chance": "repeat"}  # A lesson's failures and successes alternate, and make one run.


@command("why", example="brain why habit:read-first")
@click.argument("id")
def main(brain: Brain, id: str) -> Result:
    """Tell any item's story, from its evidence to today."""
    story = brain.history.why(id)
    return Result(story, _tell(story))


def _tell(story: Story) -> Iterator[str]:
    today = story.today
    about = next(
        (today[key] for key in ("text", "summary", "question", "title", "value", "command") if key in today),
        "",
    )
    yield bold(f"{story.kind.capitalize()} {story.id}") + (f": {one_line(str(about), 400)}" if about else "")
    shown: set[str] = set()
    for _, alike in groupby(story.turns, key=lambda turn: _CALLS.get(turn.change.type, turn.change.type)):
        turns = list(alike)
        yield from _turn(turns[0], shown)
        if len(turns) > RUN + 1:
            yield dim(f"{'':18}… {len(turns) - RUN} more: see `brain log {story.id}` …")
            turns = turns[-RUN:]
        for turn in turns[1:]:
            yield from _turn(turn, shown)
    weight = f", with a weight of {today['weight']:.2f}" if "weight" in today else ""
    yield f"Today it is {today.get('state', 'active')}{weight}."
    yield from (f"Link: {link}" for link in story.links)


def _turn(turn: Turn, shown: set[str]) -> Iterator[str]:
    change = turn.change
    actor = "" if change.actor == "user" else dim(f" ({change.actor})")
    overruled = "" if turn.applied else " (no effect: another change came first)"
    when = dim(moment(turn.happened))
    yield f"{when}  {_verb(change.type)}{actor}: {one_line(change.reason, 300)}{overruled}"
    for event in [event for event in turn.evidence if event.id not in shown][:RUN]:
        shown.add(event.id)
        yield dim(f"{'':20}{_evidence(event)}")


def _verb(type: str) -> str:
    return VERBS.get(type) or f"{type.removesuffix('ed').removesuffix('e').capitalize()}ed"


def _evidence(event: Event) -> str:
    if event.kind != "command":
        return f"{event.kind} of {event.ts:%Y-%m-%d}: {quote(event.text)}"
    return f"$ {one_line(event.command, 80)}" + (f" → {quote(event.output, 80)}" if event.ok is False else "")


if __name__ == "__main__":
    main()
