"""The adapter for Cursor, written from its documented contract. It has not been run."""

from __future__ import annotations

import os

from brain._senses.hosts import hooks
from brain._senses.hosts.events import call_events, unique_call_id, without_empty
from brain._senses.hosts.fields import number, parsed, text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import ClassVar

    from brain._senses.hosts.fields import Record

NAME = "cursor"


class Config(hooks.Config):
    settings = ".cursor/hooks.json"
    user_settings = "hooks.json"
    skills = ".cursor/skills"
    servers = ".cursor/mcp.json"
    add_server = "in ~/.cursor/mcp.json, with the command"
    matcher = "Shell"
    matched = ("preToolUse", "postToolUse", "postToolUseFailure")
    versioned = True
    advice = "Restart Cursor and trust the folder."

    @staticmethod
    def home() -> str:
        return os.path.expanduser(os.path.join("~", ".cursor"))


class Hook(hooks.Hook):
    host = NAME
    shell_tools = ("Shell",)
    shell_rule = "user"
    turn_field = "generation_id"
    folder_arguments = ("cwd", "working_directory")
    can_rewrite = True
    shows_notices = False
    always_answers = True
    moments: ClassVar = {
        "sessionStart": hooks.START,
        "beforeSubmitPrompt": hooks.PROMPT,
        "preToolUse": hooks.BEFORE,
        "postToolUse": hooks.AFTER,
        "postToolUseFailure": hooks.AFTER,
        "stop": hooks.STOP,
        "sessionEnd": hooks.END,
    }

    def __init__(self, payload: Record) -> None:
        super().__init__(payload)
        self.session = text(payload, "conversation_id", "session_id")
        self.call_id = unique_call_id(self.session, text(payload, "tool_use_id")) or None
        roots = payload.get("workspace_roots")
        self.cwd = self.cwd or (str(roots[0]) if roots and isinstance(roots, list) else "")

    def transcripts(self) -> list[str]:
        return []  # They hold neither results nor times.

    def calls(self) -> list[Record]:
        call = self.call() | {"cwd": self.folder()}
        if self.event == "postToolUseFailure":
            error = text(self.payload, "error_message")
            was_stopped = self.payload.get("is_interrupt") or error.startswith("Command was aborted")
            return [] if was_stopped else call_events(call, False, error)
        # One of its two shells reports a failure here, with the status 1 whatever it really was.
        result = parsed(text(self.payload, "tool_output"))
        output = text(result, "output") or f"{text(result, 'stdout')}\n{text(result, 'stderr')}".strip()
        return call_events(call, not number(result, "exitCode"), output)

    def say(self, context: str, notice: str = "") -> Record:
        return without_empty({"additional_context": self._cut(context)})

    def refuse(self, reason: str) -> Record:
        return {"permission": "deny", "user_message": reason, "agent_message": reason}

    def send_back(self, reason: str) -> Record:
        return {"followup_message": reason} if self.payload.get("status") == "completed" else {}

    def rewrite(self, command: str, context: str) -> Record:
        return {"updated_input": self.arguments | {"command": command}, "additional_context": context}
