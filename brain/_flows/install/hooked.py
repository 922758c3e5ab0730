"""Installing into a host that has command hooks. Its adapter says where everything goes."""

import json
import shlex
import tomllib
from pathlib import Path
from typing import Any

from brain._flows.creating import git_pattern
from brain._flows.install import blocks, programs, texts
from brain._flows.install.plan import Plan
from brain._flows.install.settings_file import SERVER, SettingsFile
from brain._flows.opening import project_of
from brain._senses.errors import BrainError, InputError
from brain._senses.hosts import hook_type, hooks
from brain._store import git


class Hooked:
    def __init__(self, plan: Plan, root: Path, host: str, wiring: hooks.Wiring, user: bool) -> None:
        self.plan, self.root, self.host, self.wiring = plan, root, host, wiring
        self.project_settings = plan.project / wiring.settings
        self.user_settings = Path(wiring.home, wiring.user_settings)
        self.servers = plan.project / wiring.servers
        # A path on this machine is of no use to teammates, so it never goes into a tracked file.
        self.user = user or self._is_tracked(self.project_settings)
        self.settings = self.user_settings if self.user else self.project_settings
        skills = Path(wiring.home, "skills") if self.user else plan.project / wiring.skills
        self.skill = skills / texts.SKILL_FILE

    def install(self, mcp: bool) -> None:
        if self.user and not project_of(self.root):
            raise InputError(f"Hooks in {self.settings} would feed every project into {self.root}.")
        groups = self._groups()
        reach = ", in every project that has a brain" if self.user else ""
        SettingsFile(self.plan, self.settings).set_hooks(
            groups, f"{len(groups)} hooks that call brain-hook{reach}"
        )
        self.plan.write(
            self.skill,
            texts.skill(programs.brain_for_agent(self.root)),
            "when to record an outcome and open a loop",
        )
        if mcp:
            self._add_server()
        self._keep_out_of_git([self.settings, self.skill, *([self.servers] if self._has_server() else [])])
        if self.plan.changes():
            self.plan.steps.append(self.wiring.advice)

    def uninstall(self) -> None:
        SettingsFile(self.plan, self.settings).set_hooks({}, "our hooks")
        SettingsFile(self.plan, self.project_settings).set_hooks({}, "our hooks")
        self.plan.write(self.skill, "", "our skill")
        if self.servers.suffix == ".toml":
            self.plan.write(
                self.servers, blocks.remove(self.plan.text(self.servers), blocks.HASH), "our server"
            )
        else:
            SettingsFile(self.plan, self.servers).set_server(None, "our server")
        self._keep_out_of_git([])
        if not self.user and "brain-hook" in self.plan.text(self.user_settings):
            self.plan.steps.append(
                f"Your own settings still call brain-hook: `brain uninstall {self.host} --user`."
            )

    def _groups(self) -> dict[str, dict[str, Any]]:
        """Our entry in the settings for each event."""
        groups = {}
        for event, moment in hook_type(self.host).moments.items():
            timeout = self.wiring.end_timeout if moment == hooks.END else self.wiring.timeout
            handler = {"type": "command", "command": programs.hook(self.root, self.host), "timeout": timeout}
            matcher = {"matcher": self.wiring.matchers[event]} if event in self.wiring.matchers else {}
            groups[event] = {**matcher, "hooks": [handler]}
        return groups

    def _has_server(self) -> bool:
        text = self.plan.text(self.servers)
        return "plainbrain" in text and "--no-briefing" in text

    def _add_server(self) -> None:
        command, *arguments = server = programs.server(self.root)
        if self._is_tracked(self.servers):
            add = f"{self.wiring.add_server} {shlex.join(server)}"
            self.plan.steps.append(
                f"{self.wiring.servers} is shared through git, so add the server yourself: {add}"
            )
        elif self.servers.suffix == ".toml":
            values = {"command": command, "args": arguments}
            lines = [f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in values.items()]
            table = "\n".join([f"[mcp_servers.{SERVER[1]}]", *lines])
            self._write_toml(blocks.put(self.plan.text(self.servers), table, blocks.HASH))
        else:
            SettingsFile(self.plan, self.servers).set_server(
                {"command": command, "args": arguments}, "the MCP server"
            )

    def _write_toml(self, text: str) -> None:
        try:
            tomllib.loads(text)
        except tomllib.TOMLDecodeError as error:
            raise BrainError(f"{self.servers}: {error}.\nMend that first. Nothing was changed.") from None
        self.plan.write(self.servers, text, "the MCP server")

    def _is_tracked(self, path: Path) -> bool:
        return bool(self._git("ls-files", "--", path.relative_to(self.plan.project).as_posix()))

    def _git(self, *arguments: str) -> str | None:
        return git.ask(self.plan.project, *arguments) if git.available() else None

    def _keep_out_of_git(self, paths: list[Path]) -> None:
        project = self.plan.project
        if not (found := self._git("rev-parse", "--git-path", "info/exclude", "--show-prefix")):
            return
        exclude, _, prefix = found.partition("\n")
        names = sorted(
            {path.relative_to(project).as_posix() for path in paths if path.is_relative_to(project)}
        )
        patterns = "\n".join(git_pattern(prefix + name) for name in names)
        text, block = self.plan.text(project / exclude), f"plainbrain {prefix}{self.host}"
        if names:
            text, purpose = blocks.put(text, patterns, blocks.HASH, block), "keeps these files out of git"
        else:
            text, purpose = blocks.remove(text, blocks.HASH, block), "our patterns"
        self.plan.write(project / exclude, text, purpose)
