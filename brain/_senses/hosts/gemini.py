"""The adapter for Gemini CLI."""

from __future__ import annotations

import os

from brain._senses.files import names
from brain._senses.find import user_folder
from brain._senses.hosts import hooks
from brain._senses.hosts.events import (
    call_events,
    derived_call_id,
    message_events,
    named_call,
    rejection_events,
    shell_call,
    tool_call,
    unique_call_id,
)
from brain._senses.hosts.fields import number_after, part, parts, prose, text, total
from brain._senses.hosts.reader import Reader, files
from brain._senses.system import is_within

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import ClassVar

    from brain._senses.hosts.fields import Record

NAME = "gemini"

_SHELL = "run_shell_command"
_NOT_TYPED = ("<session_context>", "<state_snapshot>")
_REWRITTEN = "[System] Tool input parameters were modified by a hook"
_TRAILERS = ("Exit Code: ", "Signal: ", "Background PIDs: ", "Process Group PGID: ", "Error: (none)")


class Config(hooks.Config):
    settings = ".gemini/settings.json"
    user_settings = "settings.json"
    skills = ".gemini/skills"
    servers = ".gemini/settings.json"
    add_server = "gemini mcp add --scope user plainbrain"
    matcher = _SHELL
    matched = ("BeforeTool", "AfterTool")
    timeout_unit = 1_000
    advice = "Start Gemini CLI here and trust the folder. It warns once about the new hooks."

    @staticmethod
    def home() -> str:
        return os.path.join(user_folder("GEMINI_CLI_HOME", "~"), ".gemini")


class Hook(hooks.Hook):
    host = NAME
    shell_tools = (_SHELL,)
    shell_rule = "bash"
    folder_arguments = ("dir_path", "directory")
    reminds_at = hooks.AFTER
    can_rewrite = True
    instruction_files = ("GEMINI.md",)
    follows_imports = True
    moments: ClassVar = {
        "SessionStart": hooks.START,
        "BeforeAgent": hooks.PROMPT,
        "BeforeTool": hooks.BEFORE,
        "AfterTool": hooks.AFTER,
        "AfterAgent": hooks.STOP,
        "SessionEnd": hooks.END,
    }

    def rewrite(self, command: str, context: str) -> Record:
        # Context is not delivered before a call, so it is said afterwards.
        answer = {"hookEventName": self.event, "tool_input": self.arguments | {"command": command}}
        return {"hookSpecificOutput": answer}

    def prompts(self) -> list[Record]:
        return _prompt(self.where(), text(self.payload, "prompt"))

    def calls(self) -> list[Record]:
        if not self.command:
            return []  # Without an id, other tools' calls are left to the transcript.
        response = part(self.payload, "tool_response")
        return _shell_events(
            self.where(), self.arguments, prose(response, "llmContent"), not response.get("error")
        )

    def lost_context(self, note: Record) -> bool:
        """Whether the chat has a new summary. `PreCompress` cannot tell, as it fires on every turn."""
        try:
            with open(text(self.payload, "transcript_path"), "rb") as file:
                summaries = sum(b'"text":"<state_snapshot>' in line for line in file)
        except (OSError, ValueError):
            return False
        before, note["summaries"] = note.get("summaries", 0), summaries
        return bool(summaries > before)

    def refuse(self, reason: str) -> Record:
        return {"decision": "deny", "reason": reason}


class Transcript(Reader):
    host = NAME

    def __init__(self, path: str = "") -> None:
        super().__init__(path)
        self.cwd = _project_of(path.partition(f"{os.sep}chats{os.sep}")[0]) if path else ""

    @staticmethod
    def recognises(record: Record) -> bool:
        return "projectHash" in record or "$set" in record or record.get("type") == "gemini"

    @staticmethod
    def candidates(project: str, since: float) -> list[str]:
        projects = os.path.join(Config.home(), "tmp")
        folders = [os.path.join(projects, name) for name in names(projects)]
        ours = [folder for folder in folders if is_within(_project_of(folder), project)]
        return [path for folder in ours for path in files(os.path.join(folder, "chats"), (".jsonl", ".json"))]

    def read(self, record: Record) -> list[Record]:
        self.session = text(record, "sessionId") or self.session
        if record.get("kind") == "subagent":
            self.agent = self.session
        messages = parts(record, "messages") or [record]  # An older chat is one document.
        return [event for message in messages for event in self._message(message)]

    def _message(self, message: Record) -> list[Record]:
        where, words = self.where(text(message, "timestamp")), prose(message, "content")
        if message.get("type") == "user":
            return self.prompted(_prompt(where, prose(message, "displayContent") or words))
        if message.get("type") != "gemini":
            self.interrupted |= words == "Request cancelled."
            return []
        used = part(message, "tokens")
        self.spend(text(message, "id"), total(used, "input", "output", "thoughts") - total(used, "cached"))
        events = message_events(where, "agent", words, text(message, "id"))
        for call in parts(message, "toolCalls"):
            if call.get("status") in ("success", "error", "cancelled"):
                ended = text(call, "timestamp")
                events += [
                    self.charged(each | {"ts": where["ts"]}, ended) | each for each in self._call(call)
                ]
        return events

    def _call(self, call: Record) -> list[Record]:
        where, name = self.where(text(call, "timestamp")), text(call, "name")
        response = part(part(next(iter(parts(call, "result")), {}), "functionResponse"), "response")
        result, ran = text(response, "output", "error"), call["status"] == "success"
        arguments, where["id"] = part(call, "args"), unique_call_id(self.session, text(call, "id"))
        if call["status"] == "cancelled":
            self.interrupted = True
            what = named_call(name, arguments, _SHELL)
            return rejection_events(where | what) if "User denied execution" in result else []
        if name == _SHELL:
            return _shell_events(where, arguments, result, ran)
        return call_events(where | tool_call(name, arguments), ran, _unwrapped(result))


def _project_of(folder: str) -> str:
    try:
        with open(os.path.join(folder, ".project_root"), encoding="utf-8-sig") as file:
            return file.read().strip()
    except OSError:
        return ""


def _prompt(where: Record, words: str) -> list[Record]:
    words = _without_hook_context(words)
    return [] if words.startswith(_NOT_TYPED) else message_events(where, "user", words)


def _shell_events(where: Record, arguments: Record, result: str, ran: bool) -> list[Record]:
    if _REWRITTEN in result.rpartition("</untrusted_context>")[2]:
        where = where | {"rewritten": True}
    line, result = text(arguments, "command"), _unwrapped(result)
    if result.startswith("Command was cancelled by user"):
        return []
    # Its process group tells a call from a repeat, and both hook and transcript see that.
    mark = number_after("Process Group PGID: ", result) or result[:200]
    call = where | shell_call(line) | {"id": derived_call_id(text(where, "session"), line, mark)}
    if folder := text(arguments, "dir_path", "directory"):
        call["cwd"] = os.path.join(text(where, "cwd"), folder)
    lines = (result.partition("Output: ")[2] or result).splitlines()
    trailer = ""
    while lines and lines[-1].startswith(_TRAILERS):
        trailer += "\n" + lines.pop()
    exit_code = number_after("Exit Code: ", trailer)
    killed = "\nSignal: " in trailer and "\nSignal: (none)" not in trailer
    failed = not ran or bool(exit_code) or killed or result.startswith("Command was automatically cancelled")
    ok = None if result.startswith("Command moved to background") else not failed
    return call_events(call, ok, "\n".join(lines).removeprefix("(empty)"), exit_code)


def _unwrapped(result: str) -> str:
    bare = _without_hook_context(result)
    inside = bare.rpartition("</untrusted_context>")[0] or bare  # The host's own notices follow it.
    return inside.removeprefix("<untrusted_context>").strip()


def _without_hook_context(words: str) -> str:
    """A prompt or result without what hooks told the model, which comes back inside it."""
    first, *rest = words.split("<hook_context>")
    return (first + "".join(piece.partition("</hook_context>")[2] for piece in rest)).strip()
