"""What a check would have stopped in the kept activity."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from brain._features.guidelines.checks import record
from brain._features.guidelines.model import Check, is_prompt
from brain._senses.shell import patterns
from brain._senses.system import is_within
from brain._senses.text import count
from brain._store.event import Event

_EDIT_TOOLS = ("Edit", "MultiEdit", "NotebookEdit", "Write", "apply_patch", "replace", "write_file")


def backtest(check: Check, events: Sequence[Event]) -> str:
    """The outcome as a phrase. Edits are those that the activity shows, so the user's own are missed."""
    compiled, sessions = record(check), defaultdict(list)
    for event in events:
        sessions[event.session].append(event)
    verdicts = [each for session in sessions.values() for each in _verdicts(compiled, session)]
    stopped, chances = sum(verdicts), len(verdicts)
    if not chances:
        return "has had no occasion in the recent activity"
    if check.at_finish:
        return f"would have sent the agent back in {stopped} of {count(chances, 'turn')} with edits"
    if compiled["before"]:
        return f"would have stopped {stopped} of {count(chances, 'call')} of `{compiled['before'][0]}`"
    return f"would have stopped {stopped} of {count(chances, 'command')}"


def _verdicts(check: dict[str, Any], session: Sequence[Event]) -> list[bool]:
    """For each occasion in one session, whether the check would have refused."""
    verdicts: list[bool] = []
    needs, edited = set(check["needs"]), False
    passed: set[str] = set()
    for event in [*session, None]:
        if event is None or is_prompt(event):
            if check["at_finish"] and edited:
                verdicts.append(not (needs and needs <= passed))
            edited = False
        elif event.tool in _EDIT_TOOLS and event.ok:
            passed, edited = set(), True
        elif event.command:
            line = patterns.commands(event.command, event.cwd or None)
            if check["never"]:
                verdicts.append(any(patterns.find(each, line) for each in check["never"]))
            guarded = [at for each in check["before"] for at in patterns.find(each, line)][:1]
            for at in guarded:
                chained = {need for need in needs if patterns.passes(need, line, at)}
                verdicts.append(not needs <= passed | chained if needs else not verdicts)
            if any(
                is_within(path, event.cwd) for each in line for path in each.edited() if path and event.cwd
            ):
                passed, edited = set(), True
            passed |= {need for need in needs if event.ok and patterns.passes(need, line, len(line))}
    return verdicts
