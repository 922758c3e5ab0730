"""OpenClaw. It has no command hooks, so all that is known of its work comes from its sessions."""

from __future__ import annotations

from brain._senses.hosts import shapes
from brain._senses.hosts.fields import number, part, parts, prose, text
from brain._senses.hosts.reader import Reader

TYPE_CHECKING = False
if TYPE_CHECKING:
    from brain._senses.hosts.fields import Record

NAME = "openclaw"

_NOT_TYPED = ("A new session was started via", "Read HEARTBEAT.md", "[OpenClaw heartbeat", "[cron:")
_QUIET_REPLIES = ("NO_REPLY", "HEARTBEAT_OK")


class Transcript(Reader):
    host = NAME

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
            case "user" if not (words.startswith(_NOT_TYPED) or _is_automatic(message)):
                return shapes.message(where, "user", words, text(entry, "id"))
            case "assistant" if message.get("model") != "delivery-mirror":
                for block in parts(message, "content"):
                    if block.get("type") == "toolCall":
                        self.begin(text(block, "id"), where | _call(block))
                if words.strip() not in _QUIET_REPLIES:
                    return shapes.message(where, "agent", words, text(entry, "id"))
            case "toolResult" if call := self.open_calls.pop(text(message, "toolCallId"), None):
                return _result(call, message, words)
        return []


def _is_automatic(message: Record) -> bool:
    return text(part(message, "provenance"), "kind") not in ("", "external_user")


def _call(block: Record) -> Record:
    name, arguments = text(block, "name"), part(block, "arguments")
    return shapes.command(text(arguments, "command")) if name == "exec" else shapes.tool(name, arguments)


def _result(call: Record, message: Record, output: str) -> list[Record]:
    details = part(message, "details")
    call = call | {"cwd": text(details, "cwd") or call["cwd"], "duration_ms": number(details, "durationMs")}
    if (exit_code := number(details, "exitCode")) is not None:
        output = output.removesuffix(f"(Command exited with code {exit_code})").rstrip()
        return shapes.ended(call, exit_code == 0, output, exit_code)
    if message.get("isError") or details.get("status") in ("error", "failed"):
        return shapes.ended(call, False, text(details, "error") or output)
    return shapes.ended(call, True if call["kind"] == "tool" else None, output)
