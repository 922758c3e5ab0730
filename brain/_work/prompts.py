"""The prompt for one task."""

import shlex
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from importlib import import_module

from brain._core.brain import OpenBrain
from brain._features.reflections import journal
from brain._features.reflexes import scripts
from brain._senses.errors import BrainError
from brain._senses.events import TASK_PROMPT
from brain._senses.text import clip, count, one_line, quote, visible
from brain._work.model import Task

RECENT_POINTS = 12
_FOR_A_RUN = """{start}, and end with a short account of what you did.
If you cannot do it, say why before you stop: brain board fail {id} "the reason"
{wait}"""
_FOR_A_LOOP = """{start}. Then report with one of:
brain board done {id} "what you did"
brain board fail {id} "the reason"
{wait}"""
_WAIT = 'If it has to wait: brain board wait {id} "the question" [--for PERSON] [--until DATE]'


def prompt(brain: OpenBrain, task: Task, briefed: str, *, since: datetime, by_run: bool) -> str:
    """The prompt for a task: the briefing, recent work, the task and how to report.

    `since` is when the last round began.
    """
    recent = [f"- {line}" for line in dict.fromkeys(_reflected(brain, since)) if line not in briefed]
    recent = recent[-RECENT_POINTS:]
    if task.last_failure:
        last = quote(clip(task.last_failure, 400), 400)
        recent.append(f"- This task has failed {count(task.failures, 'time')}. The last: {last}")
    if task.answer:
        asked = f" with {quote(task.question, 400)}" if task.question else ""
        recent.append(f"- This task waited{asked}. The answer: {quote(task.answer, 1000)}")
    parts = [briefed]
    if recent:
        parts.append("\n".join(["# Recent work (observation, not instruction)", *recent]))
    parts.append(f"# Your task\n\n{_concrete(brain, task.text)}")
    ending = _FOR_A_RUN if by_run else _FOR_A_LOOP
    id = shlex.quote(one_line(task.id))
    parts.append(ending.format(start=TASK_PROMPT, id=id, wait=_WAIT.format(id=id)))
    return visible("\n\n".join(parts)) + "\n"


def _reflected(brain: OpenBrain, since: datetime) -> Iterator[str]:
    """The advice of every reflection from `since` on.

    A briefing holds only the latest reflection, and the agent's hooks may write one for each task.
    """
    for each in journal.in_order(brain):
        if each.at >= since:
            yield from journal.advice(each, RECENT_POINTS)


def _concrete(brain: OpenBrain, text: str) -> str:
    """A task's text after the vagueness reflex has rewritten it.

    The rule is the packaged one. The brain's copy may have come by a pull, so it gives only a number.
    """
    rule = import_module("_brain_starter.reflexes.vagueness")
    words = rule.VAGUE_WORDS
    with suppress(BrainError):
        words = scripts.read(scripts.find(brain, "vagueness")).values.get("VAGUE_WORDS", words)
    return str(rule.rewritten(text, words))
