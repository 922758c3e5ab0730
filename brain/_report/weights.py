"""Weights over time, for the pathways that have moved most."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime

from msgspec import Struct

from brain._core.brain import OpenBrain
from brain._features.pathways.model import PATHWAYS, Pathway, PathwaySettings
from brain._report.charts import DAY, Chart, Dot, Frame, Tick, day
from brain._store import replay
from brain._store.mutation import Mutation

_MOST_LINES = 6
_MOST_STEPS = 80  # Of one line. Steps that would be drawn on top of each other give way to the last.


class Step(Struct, frozen=True):
    at: datetime
    weight: float
    reason: str


class Weights(Struct, frozen=True):
    chart: Chart
    series: dict[str, str]  # Of each pathway that is drawn.
    pathways: list[Pathway]  # Those that are drawn, and then the other live ones.


def over_time(brain: OpenBrain, mutations: list[Mutation]) -> Weights | None:
    """The chart of the pathways that these mutations moved most, or None without pathways.

    Those that only mirror a lesson are left out.
    """
    live = sorted(
        (each for each in brain.store.items(PATHWAYS) if not each.lesson), key=lambda each: -each.weight
    )
    pruned = [each for each in brain.store.items(PATHWAYS, finished=True) if each.state == "pruned"]
    moves = Counter(m.target for m in mutations if m.collection == PATHWAYS.name and _is_move(m))
    busiest = sorted(live + pruned, key=lambda each: (-moves[each.id], -each.fires))[:_MOST_LINES]
    if not (drawn := sorted(busiest, key=lambda each: -each.weight)):
        return None
    series = {each.id: f"s{number}" for number, each in enumerate(drawn, 1)}
    chart = _chart(brain, {id: list(_steps(brain, id)) for id in series}, series)
    return Weights(chart, series, drawn + [each for each in live if each.id not in series])


def _is_move(mutation: Mutation) -> bool:
    """Whether a mutation changes a weight.

    Decay is left out, or the chart would fill with the pathways that nobody uses.
    """
    return "weight" in (mutation.set or {}) and mutation.type != "decay"


def _steps(brain: OpenBrain, id: str) -> Iterator[Step]:
    """Each change of a pathway's weight.

    It goes by replay, since a logged step does not count where a person got there first.
    """
    now = brain.now()
    last: Step | None = None
    for mutation, item in replay.steps(brain.store.mutations(collection=PATHWAYS.name, target=id)):
        weight = (item or {}).get("weight")
        if weight is not None and (last is None or weight != last.weight):
            # Other machines' clocks differ, and a line cannot run backwards.
            at = min(mutation.timestamp, now)
            last = Step(max(at, last.at) if last else at, weight, mutation.reason)
            yield last


def _chart(brain: OpenBrain, histories: dict[str, list[Step]], series: dict[str, str]) -> Chart:
    now, proven = brain.now(), brain.settings(PathwaySettings).proven_at
    start = min([now - DAY, *(steps[0].at for steps in histories.values() if steps)])
    frame, lines, dots = Frame(start, now, top=1, step=0.2), [], list[Dot]()
    for id, history in histories.items():
        steps = [*history[:1], *{frame.column(step.at, _MOST_STEPS): step for step in history[1:]}.values()]
        ends = [*(step.at for step in steps), now][1:]
        corners = [(at, step.weight) for step, end in zip(steps, ends, strict=True) for at in (step.at, end)]
        lines.append(frame.line(series[id], corners))
        dots += [
            Dot(series[id], frame.x(step.at), frame.y(step.weight), f"{id}\n{day(step.at)}\n{step.reason}")
            for step in steps
        ]
    level = Tick(frame.y(proven), f"Proven from {proven:g}")
    return Chart(frame.x_ticks(), frame.y_ticks("{:.1f}"), lines=lines, dots=dots, level=level)
