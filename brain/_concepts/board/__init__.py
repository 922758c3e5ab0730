"""The board: tasks, from proposed to ended."""

from collections import Counter
from collections.abc import Iterator

from brain._concepts.board.model import TASKS, BoardSettings, Task
from brain._store.mind import Mind
from brain._store.offer import Gauge, Offer

__all__ = ["TASKS", "BoardSettings", "Task"]


def _status(mind: Mind) -> Iterator[Gauge]:
    now = mind.now()
    if tally := Counter("resting" if task.rests(now) else task.state for task in mind.store.items(TASKS)):
        yield Gauge("board", ", ".join(f"{n} {state}" for state, n in sorted(tally.items())), dict(tally))


OFFER = Offer(settings=(BoardSettings,), collections=(TASKS,), status=_status)
