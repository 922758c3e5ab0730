"""The adapter for Claude Code."""

from __future__ import annotations

import os

from brain._senses.files import names
from brain._senses.find import user_folder
from brain._senses.hosts import hooks
from brain._senses.hosts.events import (
    call_events,
    message_events,
    named_call,
    rejection_events,
    rewritten_call,
)
from brain._senses.hosts.fields import number_after, parsed, part, parts, prose, text, total
from brain._senses.hosts.reader import Reader, files
from brain._senses.system import path_key

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import ClassVar

    from brain._senses.hosts.fields import Record

NAME = "claude-code"

_SYSTEMS = {"linux": "linux", "darwin": "macos", "win32": "windows"}
_LONGEST_FOLDER_NAME = 200
# Copilot CLI and Cursor also run the hooks in Claude Code's settings, and report failures in other ways.
_FOREIGN_FIELDS = ("timestamp", "tool_result", "conversation_id", "cursor_version")
_FOREIGN_VARIABLES = ("COPILOT_CLI", "CURSOR_VERSION")
_NEW_TOKENS = ("input_tokens", "cache_creation_input_tokens", "output_tokens")
_INTERRUPTED = "[Request interrupted"
_REJECTED = "The user doesn't want to proceed"
_NOT_SPOKEN = ("isMeta", "isCompactSummary", "isApiErrorMessage", "isSidechain")
_NOT_TYPED = (
    "<command-",
    "<local-command-",
    "<bash-",
    "<system-reminder>",
    "<task-notification>",
    "<teammate-message",
    "<ide_",
    _INTERRUPTED,
)
# Errors that say nothing about the call: a person or the host called it off.
_CALLED_OFF = (
    "<tool_use_error>Sibling tool call errored",
    "<tool_use_error>Cancelled",
    "The user doesn't want to",
    _INTERRUPTED,
)


class Config(hooks.Config):
    settings = ".claude/settings.local.json"
    user_settings = "settings.json"
    skills = ".claude/skills"
    servers = ".mcp.json"
    add_server = "claude mcp add plainbrain --"
    matcher = "Bash|PowerShell"
    advice = "Start a new Claude Code session. One that is running keeps its old hooks."

    @staticmethod
    def home() -> str:
        return user_folder("CLAUDE_CONFIG_DIR", "~/.claude")


class Hook(hooks.Hook):
    host = NAME
    shell_tools = ("Bash", "PowerShell")
    can_rewrite = True
    instruction_files = ("CLAUDE.md .claude/CLAUDE.md CLAUDE.local.md", "AGENTS.md")
    follows_imports = True
    turn_field = "prompt_id"
    setup_variable = "CLAUDE_ENV_FILE"
    moments: ClassVar = hooks.Hook.moments | {"PostToolUseFailure": hooks.AFTER}

    def is_foreign(self) -> bool:
        if self.session == os.environ.get("CLAUDE_CODE_SESSION_ID"):
            return False
        # The variables alone prove little: Claude Code inherits them when one of the others starts it.
        inside_another = any(name in os.environ for name in _FOREIGN_VARIABLES)
        return any(field in self.payload for field in _FOREIGN_FIELDS) or (
            inside_another and not self.transcripts()
        )

    def shell(self) -> str | None:
        chosen = os.environ.get("CLAUDE_CODE_SHELL") or os.environ.get("SHELL", "")
        return "powershell" if self.tool == "PowerShell" else hooks.usual_shell(chosen)

    def call_shell(self) -> str:
        """For a user whose shell is neither bash nor zsh, Claude Code takes zsh if it is installed."""
        from brain._senses.shell.probes import program_missing

        return self.shell() or ("bash" if program_missing("zsh") else "zsh")

    def rewrite(self, command: str, context: str) -> Record:
        # No `permissionDecision`: here "allow" would skip the user's prompt.
        answer = {"updatedInput": self.arguments | {"command": command}, "additionalContext": context}
        return {"hookSpecificOutput": {"hookEventName": self.event, **answer}}

    def prompts(self) -> list[Record]:
        words = text(self.payload, "prompt")
        if text(self.payload, "source") not in ("", "user", "sdk") or not _is_typed(words):
            return []
        return super().prompts()

    def calls(self) -> list[Record]:
        if self.payload.get("is_interrupt"):
            return []
        if self.event == "PostToolUseFailure":
            return _failed(self.call(), text(self.payload, "error"))
        result = part(self.payload, "tool_response")
        return _worked(self.call(), f"{text(result, 'stdout')}\n{text(result, 'stderr')}".strip(), result)


class Transcript(Reader):
    host = NAME

    def __init__(self, path: str = "") -> None:
        super().__init__(path)
        self.rewrites: dict[str, set[str]] = {}  # The commands that hooks put in place of each open call's.

    @staticmethod
    def recognises(record: Record) -> bool:
        bookkeeping = "leafUuid" in record or record.get("type") == "file-history-snapshot"
        return bookkeeping or ("sessionId" in record and "type" in record)

    @staticmethod
    def candidates(project: str, since: float) -> list[str]:
        projects = os.path.join(Config.home(), "projects")
        slug = "".join(c if c.isascii() and c.isalnum() else "-" * Hook.size(c) for c in path_key(project))
        slug = slug[:_LONGEST_FOLDER_NAME]
        folders = [
            os.path.join(projects, name) for name in names(projects) if path_key(name).startswith(slug)
        ]
        sessions = [path for folder in folders for path in files(folder)]
        recent = [path for path in sessions if os.path.getmtime(path) >= since]
        return recent + [path for session in recent for path in _subagent_transcripts(session)]

    def read(self, record: Record) -> list[Record]:
        role = record.get("type")
        if machine := part(part(record, "attachment"), "snapshot"):
            self.machine = {
                "os": _SYSTEMS.get(text(machine, "platform")),
                "shell": hooks.usual_shell(text(machine, "shell")),
            }
        if role not in ("user", "assistant", "attachment"):
            return []
        self.session = text(record, "sessionId") or self.session
        self.cwd = text(record, "cwd") or self.cwd
        where = {**self.where(text(record, "timestamp")), "agent": text(record, "agentId")}
        events = self._spoken(record, where)
        if command := _rewrite(attachment := part(record, "attachment")):
            self.rewrites.setdefault(text(attachment, "toolUseID"), set()).add(command)
        message = part(record, "message")
        self.spend(text(message, "id"), total(part(message, "usage"), *_NEW_TOKENS))
        for block in parts(message, "content"):
            if block.get("type") == "tool_use":
                self.begin(text(block, "id"), where | _call(text(block, "name"), part(block, "input")))
            elif call := self.end(text(block, "tool_use_id"), where["ts"]):
                events += _as_run(call, block, record, self.rewrites.pop(text(block, "tool_use_id"), set()))
        return events

    def _spoken(self, record: Record, where: Record) -> list[Record]:
        if any(record.get(flag) for flag in _NOT_SPOKEN):
            return []
        if record["type"] == "attachment":
            return message_events(where | {"interrupts": True}, "user", _queued(record), text(record, "uuid"))
        message = part(record, "message")
        if record["type"] == "assistant":
            return message_events(where, "agent", prose(message, "content"), where["ts"])
        blocks = [text(message, "content"), *(text(block, "text") for block in parts(message, "content"))]
        self.interrupted |= any(block.startswith(_INTERRUPTED) for block in blocks)
        typed = "\n".join(filter(_is_typed, blocks))
        return self.prompted(message_events(where, "user", typed, text(record, "promptId")))


def _subagent_transcripts(session_path: str) -> list[str]:
    return files(os.path.join(session_path.removesuffix(".jsonl"), "subagents"))


def _queued(record: Record) -> str:
    """What a person typed while the agent was at work. Other agents and finished jobs use the same queue."""
    queued = part(record, "attachment")
    is_prompt = queued.get("type") == "queued_command" and text(queued, "commandMode") in ("", "prompt")
    is_human = text(part(queued, "origin"), "kind") in ("", "human") and not queued.get("isMeta")
    words = prose(queued, "prompt")
    return words if is_prompt and is_human and _is_typed(words) else ""


def _rewrite(attachment: Record) -> str:
    """The command that a hook answered with before a call, if this attachment holds such an answer."""
    if attachment.get("type") != "hook_success" or "updatedInput" not in text(attachment, "stdout"):
        return ""
    return text(part(part(parsed(attachment["stdout"]), "hookSpecificOutput"), "updatedInput"), "command")


def _as_run(call: Record, block: Record, record: Record, rewrites: set[str]) -> list[Record]:
    """The events of a call that has ended. If it is not known what ran, the call is given no outcome."""
    if len(rewrites) == 1:
        call = rewritten_call(call, *rewrites)
    elif call["kind"] == "command" and (rewrites or record.get("executedInput")):
        return call_events(call | {"rewritten": True}, None, "")
    return _ended(call, block, record)


def _ended(call: Record, block: Record, record: Record) -> list[Record]:
    output = prose(block, "content")
    if not block.get("is_error"):
        return _worked(call, output, part(record, "toolUseResult"))
    if output.startswith(_REJECTED) and not record.get("toolCallEnded"):
        reason = output.partition("the user said:")[2].partition("\n\nNote: The user's next message")[0]
        return rejection_events(call, text(record, "userFeedback") or reason)
    return _failed(call, output)


def _is_typed(words: str) -> bool:
    return bool(words) and not words.lstrip().startswith(_NOT_TYPED)


def _call(name: str, arguments: Record) -> Record:
    call = named_call(name, arguments, *Hook.shell_tools)
    return call | {"shell": "powershell"} if name == "PowerShell" else call


def _worked(call: Record, output: str, result: Record) -> list[Record]:
    if result.get("interrupted") or result.get("backgroundTaskId"):
        return call_events(call, None, output)
    if result.get("returnCodeInterpretation") and "\n(eval):" in f"\n{output}":
        return call_events(call, False, output)  # zsh's own status 1 was taken for grep's "no matches".
    return call_events(call, True, output)


def _failed(call: Record, error: str) -> list[Record]:
    first_line, _, rest = error.partition("\n")
    if error.startswith(_CALLED_OFF) or rest.startswith(_CALLED_OFF):
        return []
    exit_code = number_after("Exit code ", first_line)
    return call_events(call, False, error if exit_code is None else rest, exit_code)
