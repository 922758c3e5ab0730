"""The adapter for OpenCode. Its hooks are JavaScript, so `plugin.js` passes them on to `brain-hook`.

Its database of sessions also holds credentials, so that is never opened.
"""

from __future__ import annotations

import os

from brain._senses.find import user_folder
from brain._senses.hosts import hooks
from brain._senses.hosts.events import exit_events, without_empty
from brain._senses.hosts.fields import number, text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import ClassVar

    from brain._senses.hosts.fields import Record

NAME = "opencode"


class Config(hooks.Config):
    settings = ".opencode/plugins/plainbrain.js"
    user_settings = "plugins/plainbrain.js"
    script = os.path.join(os.path.dirname(__file__), "plugin.js")
    skills = ".opencode/skills"
    add_server = "run `opencode mcp add`, and give it the command"
    matcher = ""
    advice = "Start a new OpenCode session."

    @staticmethod
    def home() -> str:
        return os.path.join(user_folder("XDG_CONFIG_HOME", "~/.config"), "opencode")


class Hook(hooks.Hook):
    host = NAME
    shell_tools = ("bash",)
    shell_rule = "user"
    turn_field = "turn"
    folder_arguments = ("workdir",)
    reminds_at = hooks.AFTER
    can_rewrite = True
    instruction_files = ("AGENTS.md", "CLAUDE.md")
    # A plugin hears that the agent has finished, but cannot hold it back.
    moments: ClassVar = {name: each for name, each in hooks.Hook.moments.items() if each != hooks.STOP}

    def calls(self) -> list[Record]:
        call = self.call() | {"cwd": self.folder()}
        return exit_events(call, text(self.payload, "output"), number(self.payload, "exit_code"))

    def say(self, context: str, notice: str = "") -> Record:
        return without_empty({"context": self._cut(context), "notice": notice})

    def refuse(self, reason: str) -> Record:
        return {"refusal": reason}

    def rewrite(self, command: str, context: str) -> Record:
        return {"command": command}  # The notice is added to the call's output.
