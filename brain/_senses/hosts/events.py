"""Builds the events of calls and messages. Hooks and transcripts both use it, so their ids agree."""

from __future__ import annotations

import zlib

from brain._senses.events import digest, is_brain_command
from brain._senses.hosts.fields import text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from brain._senses.hosts.fields import Record

# By these the brain knows its own words and commands, from which it must not learn.
CHECK_PREFIX = "plainbrain check"
_REFUSALS = ("plainbrain lesson", CHECK_PREFIX)
_BRIEFING = "`brain recall` finds more"
_OWN_TOOLS = ("mcp__plainbrain", "mcp_plainbrain", "plainbrain")
_UNIQUE_LENGTH = 20
_SUBJECTS = ("file_path", "path", "notebook_path", "skill", "pattern", "url", "query", "subagent_type")


def unique_call_id(session: str, given: str) -> str:
    """The host's id, with the session added to a short one: local models count from one in each session."""
    return given if len(given) >= _UNIQUE_LENGTH or not given else f"{session}:{given}"


def derived_call_id(session: str, command: str, mark: object) -> str:
    """An id for a call of a host that tells its hooks none. `mark` tells the call from a repeat."""
    checksum = zlib.crc32(f"{command}\0{mark}".encode(errors="replace"))
    return f"{session}:{checksum:08x}"


def shell_call(line: str) -> Record:
    return {"kind": "command", "command": line}


def rewritten_call(call: Record, ran: str) -> Record:
    """A call with the command that really ran. Some transcripts pair the agent's own with its result."""
    asked = text(call, "command")
    return call | {"command": ran, "rewritten": True, "asked": asked} if asked and ran != asked else call


def tool_call(name: str, arguments: Record) -> Record:
    """Another tool's call: its name, its aim and the names of its arguments, never their content."""
    call = {"kind": "tool", "tool": name, "text": f"{name} {text(arguments, *_SUBJECTS)}".strip()}
    return call | {"argument_names": sorted(arguments)[:20]} if arguments else call


def named_call(name: str, arguments: Record, *shell_tools: str) -> Record:
    """The call of a tool, which is a command if the tool is one of the host's shells."""
    return shell_call(text(arguments, "command")) if name in shell_tools else tool_call(name, arguments)


def call_events(call: Record, ok: bool | None, output: str, exit_code: int | None = None) -> list[Record]:
    """The event of a finished call, or none if it has no content or was the brain's own doing."""
    ours = is_brain_command(call) or text(call, "tool").startswith(_OWN_TOOLS)
    refused_by_us = not ok and any(each in output[:200] for each in _REFUSALS)
    if not text(call, "command", "text").strip() or ours or refused_by_us:
        return []
    if ok and call["kind"] == "tool":
        output = ""  # Whole files and pages, from which nothing is learned.
    return [without_empty({**call, "ok": ok, "exit_code": exit_code, "output": output})]


def exit_events(call: Record, output: str, exit_code: int | None) -> list[Record]:
    """The event of a command whose status alone tells how it went."""
    return call_events(call, None if exit_code is None else exit_code == 0, output, exit_code)


def rejection_events(call: Record, reason: str = "") -> list[Record]:
    """A call that a person refused to let run, and the reason that they typed, if any.

    Its outcome is unknown, since it says nothing of whether the call would have worked.
    """
    where = {name: call.get(name) for name in ("ts", "session", "cwd", "source")}
    where["rejected"] = text(call, "tool") or "command"
    said = message_events(where, "user", reason, text(call, "id"))
    return [*call_events(call | {"rejected": True}, None, "Rejected by user."), *said]


def message_events(where: Record, speaker: str, words: str, turn: str = "") -> list[Record]:
    """The event of something said between the person and the agent. A subagent talks to neither."""
    words = words.strip()
    if not words or _BRIEFING in words or is_sent_back(words) or where.get("agent"):
        return []
    event_id = digest(text(where, "session"), speaker, turn, words)
    return [without_empty({**where, "id": event_id, "kind": "message", "speaker": speaker, "text": words})]


def is_sent_back(words: str) -> bool:
    """Whether a prompt is a check's reason for not finishing, which hosts hand back as the user's words."""
    return CHECK_PREFIX in words[:120] and "for the user's guideline" in words[:200]


def without_empty(fields: Record) -> Record:
    return {key: value for key, value in fields.items() if value is not None and value != ""}
