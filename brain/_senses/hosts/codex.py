"""The adapter for Codex CLI. Its rollouts have had three formats: bare, wrapped and completed items."""

from __future__ import annotations

import os
import sys

from brain._senses.files import names
from brain._senses.find import user_folder
from brain._senses.hosts import hooks
from brain._senses.hosts.events import (
    call_events,
    exit_events,
    message_events,
    rejection_events,
    rewritten_call,
    shell_call,
    tool_call,
)
from brain._senses.hosts.fields import number, number_after, parsed, part, prose, text, total
from brain._senses.hosts.reader import Reader, files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import ClassVar

    from brain._senses.hosts.fields import Record

NAME = "codex"

_SHELLS = ("exec_command", "shell", "shell_command", "container.exec", "local_shell_call")
_NEVER_RAN = ("apply_patch verification failed", "failed to parse function arguments", "unsupported call")
_RESUMED_WITHIN = 7 * 86_400  # Seconds. A rollout is filed under the day on which it began.
_TAIL_BYTES = 256_000


class Config(hooks.Config):
    settings = ".codex/hooks.json"
    user_settings = "hooks.json"
    skills = ".agents/skills"
    servers = ".codex/config.toml"
    add_server = "codex mcp add plainbrain --"
    matcher = "Bash"
    advice = (
        "Open Codex here, trust the project, then trust the new hooks in /hooks. "
        "Until then Codex skips them without a word."
    )
    user_advice = "Trust the new hooks in /hooks. Until then Codex skips them without a word."

    @staticmethod
    def home() -> str:
        return user_folder("CODEX_HOME", "~/.codex")


class Hook(hooks.Hook):
    host = NAME
    timeouts: ClassVar = {hooks.END: 3}
    can_rewrite = True
    counts_bytes = True

    def call_shell(self) -> str:
        """Codex runs the account's login shell, whatever `SHELL` says, unless the call names another."""
        if sys.platform == "win32":
            return "powershell"
        import pwd

        arguments = parsed(text(self._latest_item(b'"function_call"'), "arguments"))
        try:
            return os.path.basename(text(arguments, "shell") or pwd.getpwuid(os.getuid()).pw_shell)
        except KeyError:
            return "sh"  # In a container the user may have no account.

    def rewrite(self, command: str, context: str) -> Record:
        # Without "allow" Codex discards the rewrite. It grants nothing here: rules and prompts still apply.
        answer = {"updatedInput": self.arguments | {"command": command}, "additionalContext": context}
        return {"hookSpecificOutput": {"hookEventName": self.event, "permissionDecision": "allow", **answer}}

    def prompts(self) -> list[Record]:
        return _prompt(self.where(), text(self.payload, "prompt"), text(self.payload, "turn_id"))

    def calls(self) -> list[Record]:
        item = self._latest_item(b"exit_code")  # The payload lacks the exit code.
        call = self.call() | {"cwd": _folder(item) or self.cwd, "shell": _parse_command(item).get("shell")}
        return _exited(call, text(self.payload, "tool_response"), number(item, "exit_code"))

    def _latest_item(self, holding: bytes) -> Record:
        """This call's last item in the rollout whose line holds these bytes. It may not be written yet."""
        given_id = text(self.payload, "tool_use_id")
        try:
            with open(text(self.payload, "transcript_path"), "rb") as file:
                file.seek(max(0, file.seek(0, os.SEEK_END) - _TAIL_BYTES))
                lines = file.read(_TAIL_BYTES).splitlines()
        except (OSError, ValueError):
            return {}
        payloads = (part(parsed(line), "payload") for line in reversed(lines) if holding in line)
        items = (part(payload, "item") or payload for payload in payloads)
        return next((item for item in items if text(item, "call_id", "id") == given_id), {})


class Transcript(Reader):
    host = NAME

    def __init__(self, path: str = "") -> None:
        super().__init__(path)
        self.turn = self.started = ""

    @staticmethod
    def recognises(record: Record) -> bool:
        wrapped = "payload" in record and record.get("type") in ("session_meta", "response_item", "event_msg")
        return wrapped or "record_type" in record or {"id", "timestamp", "instructions"} <= record.keys()

    @staticmethod
    def candidates(project: str, since: float) -> list[str]:
        from time import gmtime, strftime

        first_day = strftime("%Y%m%d", gmtime(max(0, since - _RESUMED_WITHIN)))
        folders = {"": os.path.join(Config.home(), "sessions")}
        for length in (4, 6, 8):  # Down through years, months and days.
            folders = {
                date + name: os.path.join(folder, name)
                for date, folder in folders.items()
                for name in names(folder)
                if date + name >= first_day[:length]
            }
        return [path for folder in folders.values() for path in files(folder)]

    def read(self, record: Record) -> list[Record]:
        item = part(record, "payload") or record
        ts = text(record, "timestamp") or self.started
        self.turn = text(item, "turn_id") or self.turn
        if record.get("type") == "session_meta" or "instructions" in record:
            self.session = text(item, "session_id", "id") or self.session
            self.started = ts
            self.agent = text(item, "id") if "subagent" in part(item, "source") else ""
        self._note_usage(item)
        if item.get("type") == "item_completed":
            item = part(item, "item")
        match item.get("type"):
            case None:
                self.cwd = text(item, "cwd") or self.cwd
            case "user_message" | "UserMessage":
                words = text(item, "message") or prose(item, "content")
                return self.prompted(_prompt(self.where(ts), words, self.turn))
            case "turn_aborted":
                self.interrupted = item.get("reason") == "interrupted"
            case "message":
                return self._message(item, self.where(ts), bare=item is record)
            case "function_call" | "custom_tool_call" | "local_shell_call":
                self._call(item, self.where(ts))
            case "function_call_output" | "custom_tool_call_output":
                return self._result(text(item, "call_id"), prose(item, "output"), ts)
            case "CommandExecution":
                return self._execution(item, self.where(ts))
        return []

    def _note_usage(self, item: Record) -> None:
        """Newer rollouts give it twice. Older ones give it after the calls, so the next one is charged."""
        if used := part(item, "usage") or part(part(item, "info"), "last_token_usage"):
            so_far = part(item, "thread_token_usage") or part(part(item, "info"), "total_token_usage")
            new = total(used, "input_tokens", "output_tokens") - total(used, "cached_input_tokens")
            self.spend(str(total(so_far, "total_tokens")), new)

    def _message(self, item: Record, where: Record, bare: bool) -> list[Record]:
        words = prose(item, "content")
        if item.get("role") == "assistant":
            return message_events(where, "agent", words, where["ts"])
        # Later rollouts repeat what a person typed in a record of its own, free of injected text.
        if not bare or item.get("role") != "user":
            return []
        if words.startswith("<"):
            self.cwd = words.partition("<cwd>")[2].partition("</cwd>")[0] or self.cwd
            return []
        return _prompt(where, words, self.turn)

    def _call(self, item: Record, where: Record) -> None:
        name, given_id = text(item, "name", "type"), text(item, "call_id")
        arguments = parsed(text(item, "arguments")) or part(item, "action")
        if name == "write_stdin":  # Asks after a command that was left running.
            if running := self.open_calls.pop(f"process {arguments.get('session_id')}", None):
                self.open_calls[given_id] = running
        elif name in _SHELLS:
            folder = text(arguments, "workdir")
            cwd = os.path.join(self.cwd, folder) if folder else self.cwd
            self.begin(given_id, where | _parse_command(arguments) | {"cwd": cwd})
        else:
            patched = text(item, "input").partition(" File: ")[2].partition("\n")[0]
            self.begin(given_id, where | tool_call(name, arguments or {"path": patched}))

    def _result(self, given_id: str, result: str, ts: str) -> list[Record]:
        call = self.end(given_id, ts)
        if call is None:
            return []
        if "metadata" in (wrapped := parsed(result)):
            return _exited(call, text(wrapped, "output"), number(part(wrapped, "metadata"), "exit_code"))
        header, _, output = result.partition("\nOutput:\n")
        if (process := number_after("Process running with session ID ", header)) is not None:
            self.open_calls[f"process {process}"] = call
            return []
        for label in ("Process exited with code ", "Exit code: "):
            if (exit_code := number_after(label, header)) is not None:
                return _exited(call, output, exit_code)
        if _was_called_off(result):
            return _called_off(call, result)
        # A shell call without a status was refused before it ran.
        ok = call["kind"] == "tool" and not result.startswith(_NEVER_RAN)
        return call_events(call, ok, result)

    def _execution(self, item: Record, where: Record) -> list[Record]:
        given_id = text(item, "id")
        if given_id not in self.open_calls:
            self.begin(given_id, where | _parse_command(item) | {"cwd": _folder(item) or self.cwd})
        call, ran = self.charged(self.open_calls.pop(given_id), where["ts"]), _parse_command(item)
        if "shell" in ran:
            call = rewritten_call(call, ran["command"])
        if item.get("source") == "user_shell":
            return []
        if item.get("status") == "declined":
            return rejection_events(call)
        return _exited(call, text(item, "aggregated_output"), number(item, "exit_code"))


def _prompt(where: Record, words: str, turn: str) -> list[Record]:
    typed = words.rpartition("## My request for Codex:")[2]  # An editor puts its open tabs first.
    return message_events(where, "user", typed, turn)


def _parse_command(arguments: Record) -> Record:
    match arguments.get("command"):
        case [str(shell), "-lc" | "-c" | "-Command", str(line)]:
            return shell_call(line) | {"shell": os.path.basename(shell).removesuffix(".exe")}
        case ["apply_patch", *_]:
            return tool_call("apply_patch", {})
        case [*words]:
            from shlex import join

            return shell_call(join(map(str, words)))
    return shell_call(text(arguments, "cmd", "command"))


def _folder(item: Record) -> str:
    folder = text(item, "cwd")
    if not folder.startswith("file://"):
        return folder
    folder = folder.removeprefix("file://")
    if "%" in folder:
        from urllib.parse import unquote

        folder = unquote(folder)
    return folder[1:] if folder[2:4] == ":/" else folder  # Windows has file:///C:/project.


def _was_called_off(result: str) -> bool:
    """Whether a result without a status says that the person interrupted or rejected the call."""
    last_line = result.rstrip().rpartition("\n")[2]
    by_a_person = "aborted by user" in last_line or "rejected by user" in last_line
    return result.startswith("aborted") or (by_a_person and "approval settings" not in last_line)


def _called_off(call: Record, result: str) -> list[Record]:
    return rejection_events(call) if "rejected by user" in result else []


def _exited(call: Record, output: str, exit_code: int | None) -> list[Record]:
    if exit_code in (None, -1) and _was_called_off(output):
        return _called_off(call, output)
    return exit_events(call, output, exit_code)
