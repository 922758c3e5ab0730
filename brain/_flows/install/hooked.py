"""Installing into a host that has command hooks. Its adapter says where everything goes."""

import json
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
        skill = texts.skill(programs.brain_for_agent(self.root))
        self._write_skill(skill, "when to record an outcome and open a loop")
        if mcp:
            self._add_server()
        self._keep_out_of_git([self.settings, self.skill, *([self.servers] if self._has_server() else [])])
        if self.plan.changes():
            self.plan.steps.append(self.wiring.advice)

    def uninstall(self) -> None:
        SettingsFile(self.plan, self.settings).set_hooks({}, "our hooks")
        SettingsFile(self.plan, self.project_settings).set_hooks({}, "our hooks")
        self._write_skill("", "our skill")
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

    def commands(self) -> dict[str, str]:
        """For each event, the command line of ours that the host's settings hold."""
        paths = [
            each
            for each in (self.user_settings, self.project_settings)
            if "brain-hook" in self.plan.text(each)
        ]
        return dict(pair for path in paths for pair in SettingsFile(self.plan, path).our_commands())

    def _write_skill(self, text: str, purpose: str) -> None:
        # A tracked link came with the repository, and must not choose a file for us to overwrite.
        if not self._is_tracked(self.skill):
            self.plan.write(self.skill, text, purpose)

    def _groups(self) -> dict[str, dict[str, Any]]:
        """Our entry in the settings for each event."""
        groups = {}
        for event, moment in hook_type(self.host).moments.items():
            timeout = hook_type(self.host).timeout(moment) * self.wiring.timeout_unit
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
            add = f"{self.wiring.add_server} {programs.command_line(server)}"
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
        """Whether git tracks the file, or the file that it links to."""
        return bool((names := self._names([path])) and self._git("ls-files", "--", *names))

    def _names(self, paths: list[Path]) -> list[str]:
        """The names in the project of these files, and of those that they link to."""
        project, both = self.plan.project, {*paths, *(path.resolve() for path in paths)}
        return sorted(path.relative_to(project).as_posix() for path in both if path.is_relative_to(project))

    def _git(self, *arguments: str) -> str | None:
        return git.ask_project(self.plan.project, *arguments)

    def _keep_out_of_git(self, paths: list[Path]) -> None:
        project = self.plan.project
        if not (found := self._git("rev-parse", "--git-path", "info/exclude", "--show-prefix")):
            return
        exclude, _, prefix = found.partition("\n")
        names = self._names(paths)
        patterns = "\n".join(git_pattern(prefix + name) for name in names)
        text, block = self.plan.text(project / exclude), f"plainbrain {prefix}{self.host}"
        if names:
            text, purpose = blocks.put(text, patterns, blocks.HASH, block), "keeps these files out of git"
        else:
            text, purpose = blocks.remove(text, blocks.HASH, block), "our patterns"
        self.plan.write(project / exclude, text, purpose)
