"""Boil an event down to what can be counted, and drop those that are routine."""

import fnmatch
import re
from collections.abc import Sequence

from msgspec import Struct

from brain._features.insights import symptoms
from brain._senses.shell import parser, programs
from brain._senses.text import one_line
from brain._store.event import Event

# Looking around, and the glue of a command line. They are never what a call is for.
_GLUE = {
    *(programs.READERS | programs.FILE_HANDLERS),
    *". : brain glob mktemp popd pushd source which".split(),
} - {"git"}
_TOPIC = re.compile(r"[^\W\d_]{3,40}")
_NO_TOPIC = {"and", "com", "dev", "for", "http", "https", "null", "src", "the", "tmp", "www"}
_NOTHING = "(?!)"  # An empty pattern would match everything.
_MOST_ACTIONS = 3
_MOST_TOPICS = 12


class Observation(Struct, frozen=True, array_like=True, gc=False):
    """An event, reduced to what the searches count."""

    id: str
    at: float
    source: str
    session: str
    agent: str
    ref: str
    kind: str
    action: str  # What was done, without its particulars: `git push`, `npm run lint`. Empty for glue.
    topics: tuple[str, ...]  # The words of those particulars.
    ok: bool | None
    hidden: bool  # It failed, and yet its status said that it worked.
    timed_out: bool
    errors: dict[str, str]
    seconds: float | None


def routine_pattern(beginnings: Sequence[str]) -> re.Pattern[str]:
    """A pattern for texts that begin with any of these, where `*` is a wildcard."""
    choices = [fnmatch.translate(f"{each}*") for each in beginnings if each]
    return re.compile("|".join(choices) or _NOTHING, re.IGNORECASE)


def observe(event: Event, routine: re.Pattern[str]) -> Observation | None:
    """The observation for an event, or None if it is routine, or has no action and did not fail."""
    if event.kind == "message":  # An insight is committed, and would quote it.
        return None
    if event.rejected:  # It did not run, so it did not fail.
        return None
    if routine.match(event.source) or routine.match(event.text[:200]):
        return None
    action, particulars, is_piped = _of_command(event.command, routine) if event.command else _of_text(event)
    if not action and (event.ok is not False or routine.match(event.command[:200])):
        return None
    passed = bool(event.ok) and symptoms.shows_passing_tests(event.output)
    hidden = bool(event.ok) and is_piped and not passed and symptoms.shows_failure(event.output)
    failed = hidden or event.ok is False
    said = event.output or event.text
    topics = dict.fromkeys(word for word in _TOPIC.findall(particulars[:300]) if word not in _NO_TOPIC)
    return Observation(
        id=event.id,
        at=event.ts.timestamp(),
        source=event.source or event.kind,
        session=event.session,
        agent=event.agent,
        ref=event.ref,
        kind=event.kind,
        action=one_line(action, 80).replace("`", "'"),
        topics=tuple(topics)[:_MOST_TOPICS],
        ok=False if failed else event.ok,
        hidden=hidden,
        timed_out=failed and symptoms.timed_out(said, event.exit_code),
        errors=symptoms.errors(said, action) if failed or passed else {},
        seconds=None if event.duration_ms is None else max(event.duration_ms, 0) / 1000,
    )


def _of_command(command: str, routine: re.Pattern[str]) -> tuple[str, str, bool]:
    """A command's action, its arguments, and whether the line's status may hide the action's."""
    steps = [
        step
        for step in programs.main_steps(parser.parse(command))
        if step.program not in _GLUE and not routine.match(" ".join([step.program, *step.words[1:]])[:200])
    ]
    heads = list(dict.fromkeys(map(programs.head, steps)))
    named = " ".join(heads).split()
    arguments = (word for step in steps for word in step.words[1:] if word not in named)
    particulars = " ".join(word for word in arguments if " " not in word and not word.startswith("-"))
    return " && ".join(heads[:_MOST_ACTIONS]), particulars, not all(step.decisive for step in steps)


def _of_text(event: Event) -> tuple[str, str, bool]:
    if event.kind == "commit":
        return "commit", "", False
    if event.tool:
        action = "" if event.tool.lower() in _GLUE else event.tool
        return action, event.text, False
    words = [
        word.strip(".,:;!") for word in event.text[:200].lower().split() if not any(map(str.isdigit, word))
    ]
    return " ".join(words[:4]), event.text, False
