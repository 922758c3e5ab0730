"""Measures one occurrence: from a failed call to its recovery, or from a rule to the next prompt."""

from collections.abc import Container
from datetime import timedelta
from itertools import pairwise, takewhile

from brain._core.brain import OpenBrain
from brain._features.costs.model import Cost
from brain._features.guidelines.model import is_prompt
from brain._features.lessons import fixes
from brain._features.lessons.calls import Call
from brain._features.lessons.model import LessonSettings
from brain._senses.shell import programs
from brain._store.event import Event

LONGEST = timedelta(hours=1)

_THINKING = 60  # Seconds. A longer pause between two calls is other work, or somebody being away.
_RUNNING = 600  # Hosts end a call by then, so more is a wait for permission.
_CALLS = ("command", "tool")


def of_failure(brain: OpenBrain, failed: Event, failures: Container[str]) -> Cost:
    """The cost of a failed call. If no recovery is in sight, it is that of the one call.

    It ends early at another of the `failures`, which has a cost of its own, so that no call counts twice.
    """
    later = [each for each in _turn_after(brain, failed) if each.agent == failed.agent]
    failure, left = Call(failed), brain.settings(LessonSettings).fix_calls
    for place, event in enumerate(later, 1):
        left -= event.kind == failed.kind
        if event.id in failures or left < 0:
            break
        if _recovers(failure, Call(event)):
            return _between([failed, *later[:place]])
    if later and (later[0].ts - failed.ts).total_seconds() <= _running(failed) + _THINKING:
        return _between([failed, later[0]])
    return Cost(1, round(_running(failed)), failed.new_tokens)


def of_saying(brain: OpenBrain, prompt: Event, words: str) -> Cost:
    """The cost of a repeated rule: the turn that it began, if the agent was sent back for it alone.

    A rule that opens a session, or is attached to a task, has none: the work is the task's.
    """
    if 2 * len(words) < len(prompt.text):
        return Cost()
    earlier = brain.activity.select(since=prompt.ts - LONGEST, until=prompt.ts)
    if not any(each.session == prompt.session and each.kind in _CALLS for each in earlier):
        return Cost()
    return _between([prompt, *_turn_after(brain, prompt)])


def _turn_after(brain: OpenBrain, start: Event) -> list[Event]:
    """The calls that follow an event in its session, until the user speaks."""
    events = brain.activity.select(since=start.ts, until=start.ts + LONGEST)
    session = [each for each in events if each.session == start.session]
    after = session[session.index(start) + 1 :] if start in session else []
    return [each for each in takewhile(lambda each: not is_prompt(each), after) if each.kind in _CALLS]


def _recovers(failed: Call, later: Call) -> bool:
    if failed.event.kind == "tool":
        return bool(later.event.ok) and later.event.tool == failed.event.tool
    found = failed.diagnosis
    tried = [found.step] if found else programs.main_steps(failed.steps)
    heads = {programs.head(step) for step in tried}
    again = any(programs.head(step) in heads and fixes.did_its_job(step, later) for step in later.steps)
    return again or bool(found and fixes.find_replacement(found, later))


def _between(events: list[Event]) -> Cost:
    """What it took to get from the first event to the last. The last one's own run was needed anyway."""
    seconds = 0.0
    for one, following in pairwise(events):
        ran, gap = _running(one), (following.ts - one.ts).total_seconds()
        seconds += min(max(gap, ran), ran + _THINKING)  # A hook dates a call by its end.
    tokens = [each.new_tokens for each in events[1:] if each.new_tokens is not None]
    return Cost(len(events) - 1, round(seconds), sum(tokens) if tokens else None)


def _running(event: Event) -> float:
    return min(max(event.duration_ms or event.elapsed_ms or 0, 0) / 1000, _RUNNING)
