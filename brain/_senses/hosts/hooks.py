"""The base of each adapter's `Hook` and `Config`. The defaults are the conventions that most hosts share."""

from __future__ import annotations

import os
from time import monotonic

from brain._senses.hosts.events import message_events, shell_call, tool_call, unique_call_id, without_empty
from brain._senses.hosts.fields import number, part, text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import ClassVar

    from brain._senses.hosts.fields import Record

# The moments of a session at which a hook can fire, whatever a host calls them.
START = "start"
SUBAGENT = "subagent"
PROMPT = "prompt"
BEFORE = "before"
AFTER = "after"
STOP = "stop"
END = "end"
JOB = "job"  # A timer, for a host that has no hooks around its calls.

LONGEST_CONTEXT = 9_800  # Hosts cut what passes 10,000, each in its own unit: see `Hook.size`.
_PLUGINS_END = 3  # Seconds. One plugin serves several hosts, and Codex warns of any more.


def usual_shell(path: str) -> str | None:
    """The name of a user's shell, if it is one of the two that hosts follow."""
    name = os.path.basename(path).removesuffix(".exe")
    return name if name in ("bash", "zsh") else None


class Config:
    """Where a host with JSON settings looks for hooks, skills and MCP servers. Paths are in the project."""

    settings: str
    user_settings: str  # In `home()`.
    skills: str
    servers = ""  # Without such a file, the user is told how to register a server.
    add_server: str  # The command with which a user registers a server.
    matcher: str  # Selects the shell tools, for the events in `matched`.
    matched: tuple[str, ...] = ("PreToolUse", "PostToolUse")
    advice: str  # What the user must do before the hooks fire.
    user_advice = ""  # The same for hooks in `user_settings`, where most hosts ask for no trust.
    timeout_unit = 1  # How many of the host's units make a second.
    versioned = False  # Whether the file has a `version`, and lists handlers without groups around them.
    script = ""  # If hooks are a script and not JSON: the template, whose `COMMAND` is filled in.

    @staticmethod
    def home() -> str:
        raise NotImplementedError


class Hook:
    """One firing of a hook: what the host said, and how to answer it."""

    host = ""
    moments: ClassVar[dict[str, str]] = {  # By the host's name for the event.
        "SessionStart": START,
        "SubagentStart": SUBAGENT,
        "UserPromptSubmit": PROMPT,
        "PreToolUse": BEFORE,
        "PostToolUse": AFTER,
        "Stop": STOP,
        "SubagentStop": STOP,
        "SessionEnd": END,
    }
    shell_tools: tuple[str, ...] = ("Bash",)
    shell_rule = ""  # "bash" if the host always runs that, and "user" if it follows `SHELL`.
    folder_arguments: tuple[str, ...] = ()  # Those of the shell tool that say where a call starts.
    timeouts: ClassVar[dict[str, int]] = {END: 10}  # Seconds, for the moments that do not get the usual 20.
    reminds_at = BEFORE  # When the host takes a note for the model about a call.
    # The files that the host loads by itself: those of the first group that has one.
    instruction_files: tuple[str, ...] = ("AGENTS.md",)
    follows_imports = False  # Whether it also loads what they name as `@path`.
    counts_bytes = False  # Towards its limit on what a hook says.
    turn_field = ""  # The payload's name for the id of a prompt.
    keeps_context = True  # Whether what a hook said stays in the conversation.
    shows_notices = True  # Whether a hook can show a line to the person.
    always_answers = False  # Whether the host takes empty output for a failure.
    can_rewrite = False  # Whether the adapter has `rewrite`.
    setup_variable = ""  # At a session's start, it names a file that the host runs before each command.

    def __init__(self, payload: Record) -> None:
        self.payload, self._started = payload, monotonic()
        self.event = text(payload, "hook_event_name")
        self.name = f"{self.host} {self.event}"
        self.moment = self.moments.get(self.event)
        self.session = text(payload, "session_id")
        self.agent = text(payload, "agent_id") or None
        self.cwd = text(payload, "cwd")
        self.tool, self.arguments = text(payload, "tool_name"), part(payload, "tool_input")
        self.command = text(self.arguments, "command") if self.tool in self.shell_tools else ""
        self.call_id = unique_call_id(self.session, text(payload, "tool_use_id")) or None
        # `brain run` briefs its agent in the prompt, and no person wrote that.
        self.governed = os.environ.get("BRAIN_RUN") == "1"
        self.from_plugin = "CLAUDE_PLUGIN_ROOT" in os.environ
        self.attended = not self.governed and self.moment not in (JOB, SUBAGENT)

    @classmethod
    def timeout(cls, moment: str) -> int:
        """The seconds after which the host gives up on the hook, as `install` sets them."""
        return cls.timeouts.get(moment, 20)

    @classmethod
    def can_refuse(cls, moment: str = BEFORE) -> bool:
        """Whether the host asks the hook before a call, or at `STOP` before the agent finishes."""
        return moment in cls.moments.values()

    def seconds_left(self) -> float:
        """The time until the hook must have ended. Half a second is allowed for starting the process."""
        timeout = _PLUGINS_END if self.from_plugin and self.moment == END else self.timeout(self.moment or "")
        return timeout - 0.5 - (monotonic() - self._started)

    def call_key(self, command: str) -> str:
        """What the hooks before and after a call both know it by, given the command that runs."""
        return self.call_id or f"{self.session} {command}"

    def is_foreign(self) -> bool:
        """Whether another program ran the hook, having read this host's settings."""
        return False

    @classmethod
    def size(cls, context: str) -> int:
        """The length of a text as the host counts it. To JavaScript an emoji is two characters."""
        if cls.counts_bytes:
            return len(context.encode(errors="replace"))
        return len(context.encode("utf-16-le", "replace")) // 2

    def shell(self) -> str | None:
        """The name of the shell that runs the agent's commands, where it can be told."""
        if self.shell_rule == "bash":
            return "powershell" if os.name == "nt" else "bash"
        return usual_shell(os.environ.get("SHELL", "")) if self.shell_rule == "user" else None

    def folder(self) -> str:
        """The folder in which the call starts."""
        named = text(self.arguments, *self.folder_arguments)
        return os.path.join(self.cwd, named) if named else self.cwd

    def call_shell(self) -> str | None:
        """The shell that runs this very call, which may cost more to find out. A repair relies on it."""
        return self.shell()

    def prompts(self) -> list[Record]:
        """The event of what a person just typed, if one did."""
        words, turn = text(self.payload, "prompt"), text(self.payload, self.turn_field)
        return message_events(self.where(), "user", words, turn)

    def calls(self) -> list[Record]:
        """The event of the call that just ended, if it ran."""
        return []

    def transcripts(self) -> list[str]:
        paths = text(self.payload, "transcript_path"), text(self.payload, "agent_transcript_path")
        return [path for path in paths if path]

    def exports(self, seen: dict[str, int]) -> list[Record]:
        """Events that the host must be asked for. `seen` notes how far each session was taken."""
        return []

    def lost_context(self, note: Record) -> bool:
        """Whether the conversation was compacted since the last look. `note` lasts for the session."""
        return self.moment == START and self.payload.get("source") in ("compact", "clear")

    def say(self, context: str, notice: str = "") -> Record:
        """The answer that gives `context` to the model and `notice` to the person."""
        for_model = {"hookEventName": self.event, "additionalContext": self._cut(context)}
        return without_empty({"hookSpecificOutput": for_model if context else None, "systemMessage": notice})

    def _cut(self, context: str) -> str:
        """Drops lines from the end until the host would take the text whole."""
        context = context[: LONGEST_CONTEXT + 1]
        while context and self.size(context) > LONGEST_CONTEXT:
            context = context.rpartition("\n")[0] or context[:-100]
        return context

    def refuse(self, reason: str) -> Record:
        verdict = {"permissionDecision": "deny", "permissionDecisionReason": reason}
        return {"hookSpecificOutput": {"hookEventName": self.event, **verdict}}

    def send_back(self, reason: str) -> Record:
        """The answer that makes the agent go on when it was about to finish."""
        return {"decision": "block", "reason": reason}

    def rewrite(self, command: str, context: str) -> Record:
        """The answer that runs `command` in place of the call's own, and gives `context` to the model.

        It must carry the tool's whole input and grant no permission, which each host spells in its own way.
        """
        raise NotImplementedError

    def where(self) -> Record:
        """The fields that every event of this firing carries."""
        return {"session": self.session, "cwd": self.cwd, "source": self.host, "agent": self.agent}

    def call(self) -> Record:
        what = shell_call(self.command) if self.command else tool_call(self.tool, self.arguments)
        return self.where() | what | {"id": self.call_id, "duration_ms": number(self.payload, "duration_ms")}
