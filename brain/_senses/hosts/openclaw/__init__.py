"""The adapter for OpenClaw. It has no command hooks, so `installer` adds a handler and a job instead."""

from __future__ import annotations

import os

from brain._senses.files import names
from brain._senses.find import user_folder
from brain._senses.hosts import hooks
from brain._senses.hosts.events import call_events, exit_events, message_events, named_call, without_empty
from brain._senses.hosts.fields import number, part, parts, prose, text, total
from brain._senses.hosts.reader import Reader, files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import ClassVar

    from brain._senses.hosts.fields import Record

NAME = "openclaw"

_NOT_TYPED = ("A new session was started via", "Read HEARTBEAT.md", "[OpenClaw heartbeat", "[cron:")
_QUIET_REPLIES = ("NO_REPLY", "HEARTBEAT_OK")


class Hook(hooks.Hook):
    host = NAME
    keeps_context = False  # The system prompt is built anew for each turn.
    timeouts: ClassVar = {hooks.JOB: 600}
    moments: ClassVar = {"bootstrap": hooks.START, "shared-bootstrap": hooks.SUBAGENT, "job": hooks.JOB}

    def say(self, context: str, notice: str = "") -> Record:
        return without_empty({"context": context})

    def exports(self, seen: dict[str, int]) -> list[Record]:
        from brain._senses.hosts.openclaw.cli import exported_sessions

        documents = exported_sessions(text(self.payload, "agent"), seen, self.seconds_left() / 4)
        return [event for document in documents for event in Transcript().read(document)]


class Transcript(Reader):
    host = NAME

    @staticmethod
    def candidates(project: str, since: float) -> list[str]:
        """The session files of older releases."""
        agents = os.path.join(state_folder(), "agents")
        return [path for name in names(agents) for path in files(os.path.join(agents, name, "sessions"))]

    @staticmethod
    def recognises(record: Record) -> bool:
        header = record.get("type") == "session" and "version" in record
        return header or {"header", "entries"} <= record.keys() or {"type", "parentId"} <= record.keys()

    def read(self, record: Record) -> list[Record]:
        if "entries" in record:  # An export is one document around the same entries.
            entries = [part(record, "header"), *parts(record, "entries")]
            return [event for entry in entries for event in self._entry(entry)]
        return self._entry(record)

    def _entry(self, entry: Record) -> list[Record]:
        if entry.get("type") == "session":
            self.session, self.cwd = text(entry, "id") or self.session, text(entry, "cwd")
        message, where = part(entry, "message"), self.where(text(entry, "timestamp"))
        words = prose(message, "content")
        match message.get("role"):
            case "user" if _is_the_owners(message) and not words.startswith(_NOT_TYPED):
                return self.prompted(message_events(where, "user", words, text(entry, "id")))
            case "assistant" if message.get("model") != "delivery-mirror":
                self.interrupted = message.get("stopReason") == "aborted"
                self.spend(text(entry, "id"), total(part(message, "usage"), "input", "cacheWrite", "output"))
                for block in parts(message, "content"):
                    if block.get("type") == "toolCall":
                        what = named_call(text(block, "name"), part(block, "arguments"), "exec")
                        self.begin(text(block, "id"), where | what)
                if words.strip() not in _QUIET_REPLIES:
                    return message_events(where, "agent", words, text(entry, "id"))
            case "toolResult" if call := self.end(text(message, "toolCallId"), where["ts"]):
                return _result(call, message, words)
        return []


def state_folder() -> str:
    return user_folder("OPENCLAW_STATE_DIR", "~/.openclaw")


def _is_the_owners(message: Record) -> bool:
    """Whether the owner wrote it. Heartbeats, other agents and strangers also arrive as the user."""
    from_a_person = text(part(message, "provenance"), "kind") in ("", "external_user")
    return from_a_person and part(message, "__openclaw").get("senderIsOwner") is not False


def _result(call: Record, message: Record, output: str) -> list[Record]:
    details = part(message, "details")
    call = call | {"cwd": text(details, "cwd") or call["cwd"], "duration_ms": number(details, "durationMs")}
    if (exit_code := number(details, "exitCode")) is not None:
        output = output.removesuffix(f"(Command exited with code {exit_code})").rstrip()
        return exit_events(call, output, exit_code)
    if message.get("isError") or details.get("status") in ("error", "failed"):
        return call_events(call, False, text(details, "error") or output)
    return call_events(call, True if call["kind"] == "tool" else None, output)
