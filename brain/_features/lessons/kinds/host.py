"""Mistakes that lie with the host: a call that it refuses or kills, and a failure of another of its tools."""

import re

from msgspec.structs import replace

from brain._features.lessons.error_patterns import Output, quoted, signature
from brain._features.lessons.kinds.common import any_step, shape_triggers, similar_calls
from brain._features.lessons.mistake import Cause, Diagnosis, Kind, Trigger
from brain._senses.shell import programs
from brain._senses.text import one_line
from brain._store.event import Event


def _refused(found: Diagnosis) -> Cause:
    if sleeps := shape_triggers(found, "long-leading-sleep", "leading-sleep"):
        summary = (
            "The host refuses a call that begins with `sleep`. Wait in the background, or in an `until` loop."
        )
        return Cause(REFUSED, "sleep", summary, sleeps[:1], heeded_by=Trigger(shape="waiting-loop"))
    summary = f"The host refuses `{programs.shown(found.step, 50)}`: {quoted(found.line, 160)}."
    command, similar = Trigger(command=programs.head(found.step)), similar_calls(found)
    specific = any(word in (found.word, *found.line.split()) for word in similar[0].has)
    # One rule may refuse many commands, and then its words are the same for all.
    subject = command.command if command.program in found.line.split() else signature(found.line)
    return Cause(REFUSED, subject, summary, similar if specific else [command, *similar])


REFUSED = Kind(
    "refused",
    errors="""
        <tool_use_error>blocked: {} | hook error | blocked by…hook | hook…denied this | blocked by policy
        permission to use…has been denied | this tool was denied | denied by policy | ^command rejected
        cd to {} was blocked | was blocked. for security
        command substitution…is not allowed | ^blocked: {} | not in the list of allowed
    """,
    blame=any_step,
    amid_tests=True,
    cause=_refused,
    about_machine=lambda triggers, _: any("sleep" in each.shape for each in triggers),
    scope="shell",
)

_WAITING = """
    waiting for file changes | waiting for changes | watch usage | watch mode | watching for | press…to quit
    press…to stop | press ctrl | listening on | listening at | ready in | running on http | local:…http
    y/n | press enter | password: | not to a terminal | serving on | started server
    running…at 127.0.0.1 | at http://localhost | at http://127.0.0.1
"""


def was_only_slow(found: Diagnosis) -> bool:
    """Whether a call was killed for time with no sign that it was waiting for anything."""
    return found.kind is HANG and not found.output.shows(_WAITING)


def _hang(found: Diagnosis) -> Cause:
    command = programs.head(found.step)
    summary = (
        f"`{programs.shown(found.step, 60)}` watches or waits until it is killed. "
        "Run it in a mode that ends, or in the background."
    )
    candidates = [replace(each, shape="foreground") for each in similar_calls(found)]
    return Cause(HANG, command, summary, candidates, sure=False)


HANG = Kind(
    "hang",
    errors="command timed out | command was automatically cancelled | command exceeded…timeout",
    amid_tests=True,
    is_feedback=was_only_slow,
    cause=_hang,
    scope="project",
    needs_sessions=True,
    correctable=True,
)


# Failures of a host's other tools: those that teach nothing, and those that are about one file or site.
_TOOL_STATE = "timed out | timeout | rate limit | econnreset | status code 50 | no changes to make"
_TOOL_TARGET = "does not exist | not found | no such file | status code | unable to fetch"
_TOOL_ABSENT = "^unknown | >unknown | no such tool | type…not found | status code 403 | unable to fetch"
_TOOL_ADVICE = {
    "has not been read yet": "Read a file before changing it.",
    "has been modified since read": "Read the file again after anything else has changed it.",
    "string to replace not found | could not find the string to replace | failed to find expected lines": (
        "Read the lines again and copy them exactly, whitespace included."
    ),
    "matches of the string to replace": "Include enough of the surrounding lines to match only once.",
    "exceeds maximum allowed": "Read a large file in parts, or search it.",
    "illegal operation on a directory": "List a folder instead of reading it.",
}


def tool_cause(event: Event) -> Cause | None:
    """The cause of a failed call of a tool other than the shell. It always has to recur."""
    output = Output(event.output)
    if not output.lines:
        return None
    tool, line = one_line(event.tool or event.text.split()[0], 60), output.lines[0]
    if line.endswith(":") and len(output.lines) > 1:  # A host's preamble.
        line = output.lines[1]
    for patterns, advice in _TOOL_ADVICE.items():
        if match := next(output.find(patterns), None):
            return Cause(TOOL, advice, f"{tool} fails with {quoted(match.line)}. {advice}", sure=False)
    if Output(line).shows(_TOOL_STATE):
        return None
    if output.shows(_TOOL_TARGET):
        target = re.sub(r"^(\w+://[^/]*).*", r"\1", one_line(event.text.removeprefix(tool)))
        tool = f"{tool} of `{one_line(target, 80).replace('`', '')}`" if target else tool
    advice = " Do not ask for it again." if Output(line).shows(_TOOL_ABSENT) else ""
    summary = f"{tool} keeps failing with {quoted(line)}.{advice}"
    return Cause(TOOL, f"{tool} {signature(line)}", summary, sure=False)


TOOL = Kind("tool", scope="project", names_cause=False)
