"""Claude Code."""

from __future__ import annotations

import os

from brain._senses.hosts import shapes
from brain._senses.hosts.fields import number_after, part, parts, prose, text
from brain._senses.hosts.reader import Reader, files, home, names

TYPE_CHECKING = False
if TYPE_CHECKING:
    from brain._senses.hosts.fields import Record

NAME = "claude-code"

_SHELLS = ("Bash", "PowerShell")
_LONGEST_FOLDER_NAME = 200
_NOT_TYPED = (
    "<command-",
    "<local-command-",
    "<bash-",
    "<system-reminder>",
    "<task-notification>",
    "<teammate-message",
    "<ide_",
    "[Request interrupted",
)
# Errors that say nothing about the call: a person or the host called it off.
_CALLED_OFF = (
    "<tool_use_error>Sibling tool call errored",
    "<tool_use_error>Cancelled",
    "The user doesn't want to",
    "[Request interrupted",
)


class Transcript(Reader):
    host = NAME

    @staticmethod
    def recognises(record: Record) -> bool:
        bookkeeping = "leafUuid" in record or record.get("type") == "file-history-snapshot"
        return bookkeeping or ("sessionId" in record and "type" in record)

    @staticmethod
    def candidates(project: str, since: float) -> list[str]:
        projects = os.path.join(home("CLAUDE_CONFIG_DIR", "~/.claude"), "projects")
        slug = "".join(c if c.isascii() and c.isalnum() else "-" for c in project)[:_LONGEST_FOLDER_NAME]
        folders = [os.path.join(projects, name) for name in names(projects) if name.startswith(slug)]
        sessions = [path for folder in folders for path in files(folder)]
        recent = [path for path in sessions if os.path.getmtime(path) >= since]
        return recent + [path for session in recent for path in _subagent_transcripts(session)]

    def read(self, record: Record) -> list[Record]:
        role = record.get("type")
        if role not in ("user", "assistant"):
            return []
        self.session = text(record, "sessionId") or self.session
        self.cwd = text(record, "cwd") or self.cwd
        where = {**self.where(text(record, "timestamp")), "agent": text(record, "agentId")}
        events = _spoken(record, where)
        for block in parts(part(record, "message"), "content"):
            if block.get("type") == "tool_use":
                self.begin(text(block, "id"), where | _call(text(block, "name"), part(block, "input")))
            elif call := self.open_calls.pop(text(block, "tool_use_id"), None):
                output = prose(block, "content")
                events += _failed(call, output) if block.get("is_error") else _worked(call, output, record)
        return events


def _subagent_transcripts(session_path: str) -> list[str]:
    return files(os.path.join(session_path.removesuffix(".jsonl"), "subagents"))


def _spoken(record: Record, where: Record) -> list[Record]:
    if any(record.get(flag) for flag in ("isMeta", "isCompactSummary", "isApiErrorMessage", "isSidechain")):
        return []
    message = part(record, "message")
    if record["type"] == "assistant":
        return shapes.message(where, "agent", prose(message, "content"), where["ts"])
    blocks = [text(message, "content"), *(text(block, "text") for block in parts(message, "content"))]
    return shapes.message(where, "user", "\n".join(filter(_is_typed, blocks)), text(record, "promptId"))


def _is_typed(words: str) -> bool:
    return bool(words) and not words.lstrip().startswith(_NOT_TYPED)


def _call(name: str, arguments: Record) -> Record:
    return shapes.command(text(arguments, "command")) if name in _SHELLS else shapes.tool(name, arguments)


def _worked(call: Record, output: str, record: Record) -> list[Record]:
    result = part(record, "toolUseResult")
    if result.get("interrupted") or result.get("backgroundTaskId"):
        return shapes.ended(call, None, output)
    return shapes.ended(call, True, output)


def _failed(call: Record, error: str) -> list[Record]:
    first_line, _, rest = error.partition("\n")
    if error.startswith(_CALLED_OFF) or rest.startswith(_CALLED_OFF):
        return []
    exit_code = number_after("Exit code ", first_line)
    return shapes.ended(call, False, error if exit_code is None else rest, exit_code)
