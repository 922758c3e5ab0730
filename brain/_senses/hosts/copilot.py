"""The adapter for GitHub Copilot CLI. Its hooks are installed under Claude Code's names for the events."""

from __future__ import annotations

import os
import re

from brain._senses.files import names
from brain._senses.find import user_folder
from brain._senses.hosts import hooks
from brain._senses.hosts.events import (
    call_events,
    derived_call_id,
    exit_events,
    message_events,
    named_call,
    rejection_events,
    rewritten_call,
    without_empty,
)
from brain._senses.hosts.fields import part, text, total
from brain._senses.hosts.reader import Reader

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import ClassVar

    from brain._senses.hosts.fields import Record

NAME = "copilot"

# Ends a command's output. The host reports a command that failed as a success, so only this tells.
_TRAILER = r"<shellId: [^<>\n]*?(?:completed with exit code (-?\d+))?>"
_NOT_APPROVED = ("denied-interactively-by-user", "denied-no-approval-rule-and-could-not-request-from-user")


class Config(hooks.Config):
    settings = ".github/hooks/plainbrain.json"
    user_settings = "hooks/plainbrain.json"
    skills = ".github/skills"
    add_server = "copilot mcp add plainbrain --"
    matcher = "Bash"
    versioned = True
    advice = "Start Copilot CLI here and trust the folder."

    @staticmethod
    def home() -> str:
        return user_folder("COPILOT_HOME", "~/.copilot")


class Hook(hooks.Hook):
    host = NAME
    shell_rule = "bash"
    counts_bytes = True
    can_rewrite = True
    shows_notices = False
    instruction_files = ("AGENTS.md CLAUDE.md GEMINI.md .github/copilot-instructions.md",)
    moments: ClassVar = {name: each for name, each in hooks.Hook.moments.items() if "Subagent" not in name}

    def __init__(self, payload: Record) -> None:
        super().__init__(payload)
        if self.agent:  # A subagent has a session of its own, which opens with a prompt.
            self.session = text(payload, "parent_agent_id") or self.session
            if self.moment == hooks.PROMPT:
                self.moment, self.attended = hooks.SUBAGENT, False

    def calls(self) -> list[Record]:
        result = text(part(self.payload, "tool_result"), "text_result_for_llm")
        # Without an id, other tools' calls are left to the transcript.
        return _shell_events(self.call(), result) if self.command else []

    def say(self, context: str, notice: str = "") -> Record:
        return without_empty({"additionalContext": self._cut(context)})

    def rewrite(self, command: str, context: str) -> Record:
        return {"modifiedArgs": self.arguments | {"command": command}, "additionalContext": context}


class Transcript(Reader):
    host = NAME

    def __init__(self, path: str = "") -> None:
        super().__init__(os.path.dirname(path))
        self._ran: dict[str, str] = {}  # The command behind each result, as a hook after the call saw it.

    @staticmethod
    def recognises(record: Record) -> bool:
        return record.get("type") == "session.start" and "copilotVersion" in part(record, "data")

    @staticmethod
    def candidates(project: str, since: float) -> list[str]:
        sessions = os.path.join(Config.home(), "session-state")
        paths = (os.path.join(sessions, name, "events.jsonl") for name in names(sessions))
        return [path for path in paths if os.path.isfile(path)]

    def read(self, record: Record) -> list[Record]:
        data = part(record, "data")
        id, agent = text(data, "toolCallId"), text(record, "agentId") or text(data, "parentToolCallId")
        where = self.where(text(record, "timestamp")) | {"agent": agent}
        match text(record, "type"):
            case "session.start" | "session.resume":
                self.session = text(data, "sessionId") or self.session
                self.cwd = text(part(data, "context"), "cwd") or self.cwd
            case "user.message" if text(data, "source") in ("", "user"):
                return self.prompted(message_events(where, "user", text(data, "content")))
            case "assistant.message":
                return message_events(where, "agent", text(data, "content"), text(data, "messageId"))
            case "session.usage_record":
                used = part(data, "usage")
                tokens = total(used, "inputTokens", "outputTokens") - total(used, "cacheReadTokens")
                self.spend(text(record, "id"), tokens)
            case "abort":
                self.interrupted = True
            case "hook.start":
                self._note_command(part(data, "input"))
            case "tool.execution_start":
                what = named_call(text(data, "toolName"), part(data, "arguments"), "bash", "powershell")
                self.begin(id, where | what)
            case "permission.completed" if text(verdict := part(data, "result"), "kind") in _NOT_APPROVED:
                return rejection_events(self.end(id, "") or {}, text(verdict, "feedback"))
            case "tool.execution_complete" if call := self.end(id, where["ts"]):
                return self._ended(call, data)
        return []

    def _note_command(self, given: Record) -> None:
        if result := text(part(given, "toolResult"), "textResultForLlm"):
            self._ran[_own_part(result)] = text(part(given, "toolArgs"), "command")

    def _ended(self, call: Record, data: Record) -> list[Record]:
        result = _own_part(text(part(data, "result"), "content"))
        ran = self._ran.pop(result, "")
        if not data.get("success"):
            return [] if self.interrupted else call_events(call, False, text(part(data, "error"), "message"))
        if call["kind"] != "command":
            return call_events(call, True, "")
        return _shell_events(rewritten_call(call, ran) if ran else call, result)


def _own_part(result: str) -> str:
    """A result without what hooks added to it."""
    return result[: max((each.end() for each in re.finditer(_TRAILER, result)), default=len(result))]


def _shell_events(call: Record, result: str) -> list[Record]:
    trailer = re.search(rf"{_TRAILER}$", result)
    exit_code = int(trailer[1]) if trailer and trailer[1] else None
    output = result[: trailer.start()].rstrip() if trailer else result
    # The shell's number, at the end of the result, tells a call from a repeat.
    call = call | {"id": derived_call_id(text(call, "agent", "session"), call["command"], result[-200:])}
    return exit_events(call, output, exit_code)
