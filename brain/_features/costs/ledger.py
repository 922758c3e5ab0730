"""Keeps the cost of each occurrence beyond its events, and adds them up for each lesson and rule."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import MAXYEAR, MINYEAR, datetime, timedelta
from functools import partial

from brain._core.brain import OpenBrain
from brain._features.costs import spans
from brain._features.costs.model import TOTALS, Cost, Rule, Totals, added
from brain._features.guidelines.model import in_state
from brain._features.guidelines.repeats.model import Saying, findings
from brain._features.guidelines.repeats.receipts import said, sayings_of
from brain._features.lessons.attribution import resolve
from brain._features.lessons.model import LESSONS
from brain._store.event import Event

_NOTE = "occurrences"
_KEPT = timedelta(days=365)  # An older failure counts as one call, so that no tick slows with age.
Entries = dict[str, tuple[datetime, Cost]]  # By the id of the event with which the occurrence began.


def update(brain: OpenBrain, changed_from: datetime | None) -> None:
    """Measure the new occurrences, and again those that events from `changed_from` on may belong to."""
    known, kept = brain.local.read(_NOTE, Entries), Entries()

    def cost(key: str, id: str, measure: Callable[[Event], Cost]) -> Iterator[Cost]:
        entry = known.get(key)
        is_due = not entry or (changed_from and changed_from - entry[0] <= spans.LONGEST)
        if is_due and (event := brain.activity.get(id)) and MINYEAR < event.ts.year < MAXYEAR:
            entry = event.ts, measure(event)
        if entry:
            kept[key] = entry
            yield entry[1]

    failures, lessons, rules = _failures(brain), defaultdict[str, list[Cost]](list), {}
    for id, lesson in failures.items():
        lessons[lesson] += cost(id, id, partial(spans.of_failure, brain, failures=failures))
    for id, sayings, since_approval in _rules(brain):
        words = defaultdict[str, str](str)
        for each in sayings:
            words[each.prompt] += each.text
        costs = [
            each
            for prompt in list(words)[1:]  # The first time is no repeat.
            for each in cost(f"{id} {prompt}", prompt, partial(spans.of_saying, brain, words=words[prompt]))
        ]
        sessions = len({each.session for each in sayings})
        rules[id] = Rule(len(words), sessions, sayings[-1].ts, since_approval, added(costs))
    latest = brain.activity.latest(["command"])
    if kept != known:
        brain.local.write(_NOTE, kept)
    brain.local.write(
        TOTALS, Totals({id: (len(each), added(each)) for id, each in lessons.items()}, rules, latest)
    )


def _failures(brain: OpenBrain) -> dict[str, str]:
    """The lesson of each failed call, after any merges."""
    logged = brain.store.mutations(collection=LESSONS.name, type="repeat", since=brain.now() - _KEPT)
    lessons = {id: resolve(brain, id) for id in {each.target for each in logged}}
    pairs = ((each.once, lessons[each.target]) for each in logged)
    return {once.removeprefix("failed "): lesson.id for once, lesson in pairs if once and lesson}


def _rules(brain: OpenBrain) -> Iterator[tuple[str, list[Saying], int]]:
    """Each rule's id, its sayings, oldest first, and how often it was said since its approval."""
    active = {each.id: each for each in in_state(brain, "active")}
    yield from ((id, sorted(each.sayings), 0) for id, each in findings(brain).items() if id not in active)
    for id, guideline in active.items():
        if sayings := sayings_of(brain, guideline):
            yield id, sayings, said(brain, guideline).since
