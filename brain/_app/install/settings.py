"""Installs into a host that keeps its hooks in JSON settings. The adapter's `Config` says where."""

import json
import tomllib
from pathlib import Path

from brain._app.init import git_pattern
from brain._app.install.hook_files import (
    ALWAYS_SUCCEED,
    FOR_USER,
    SERVER,
    SettingsFile,
    hook_groups,
    hook_program,
    hooks_file,
)
from brain._app.install.plan import Plan
from brain._core.brain import project_of
from brain._senses.errors import BrainError, InputError
from brain._senses.hosts import blocks, hook_type, hooks, installer
from brain._store import git


class SettingsInstaller:
    def __init__(self, plan: Plan, root: Path, host: str, config: hooks.Config, user: bool) -> None:
        self.plan, self.root, self.host, self.config = plan, root, host, config
        self.hook, self.advice = hook_type(host), config.advice
        self.project_settings = plan.project / config.settings
        self.user_settings = Path(config.home(), config.user_settings)
        self.servers = plan.project / config.servers
        # A path on this machine is of no use to teammates, so it never goes into a tracked file.
        self.user = user or self._is_tracked(self.project_settings)
        self.settings = self.user_settings if self.user else self.project_settings
        skills = Path(config.home(), "skills") if self.user else plan.project / config.skills
        self.skill = skills / installer.SKILL_FILE

    def install(self, *, mcp: bool, replace_brainmd: bool) -> None:
        if self.user and not project_of(self.root):
            raise InputError(f"Hooks in {self.settings} would feed every project into {self.root}.")
        named = [] if project_of(self.root) else ["--brain", str(self.root)]
        groups = hook_groups(self.host, self.config, [FOR_USER] if self.user else named)
        reach = ", in every project that has a brain" if self.user else ""
        purpose = f"{len(groups)} hooks that call brain-hook{reach}"
        hooks_file(self.plan, self.settings, self.config).set_hooks(groups, purpose)
        brain = [installer.program("brain")] if project_of(self.root) else installer.brain_command(self.root)
        skill = installer.skill(installer.command_line(brain))
        self._write_skill(skill, "when to record an outcome and open a loop")
        if mcp:
            self._add_server()
        self._keep_out_of_git([self.settings, self.skill, *([self.servers] if self._has_server() else [])])
        if self.plan.changes():
            self.plan.steps.append(self.advice)

    def uninstall(self) -> None:
        hooks_file(self.plan, self.settings, self.config).set_hooks({}, "our hooks")
        hooks_file(self.plan, self.project_settings, self.config).set_hooks({}, "our hooks")
        self._write_skill("", "our skill")
        if self.servers.suffix == ".toml":
            theirs = blocks.remove(self.plan.text(self.servers), blocks.HASH)
            self.plan.write(self.servers, theirs, "our server")
        elif self.config.servers:
            SettingsFile(self.plan, self.servers).set_server(None, "our server")
        self._keep_out_of_git([])
        if not self.user and "brain-hook" in self.plan.text(self.user_settings):
            self.plan.steps.append(
                f"Your own settings still call brain-hook: `brain uninstall {self.host} --user`."
            )

    def installed(self) -> dict[str, str]:
        found = {event: hook_program(line) for event, line in self._commands().items()}
        return found | {event: "" for event in self.hook.moments if event not in found}

    def is_outdated(self) -> bool:
        return not all(line.endswith(ALWAYS_SUCCEED) for line in self._commands().values())

    def _commands(self) -> dict[str, str]:
        """For each event, the command line of ours that the host's settings hold."""
        paths = self.user_settings, self.project_settings
        files = [
            hooks_file(self.plan, path, self.config) for path in paths if "brain-hook" in self.plan.text(path)
        ]
        return dict(pair for file in files for pair in file.our_commands())

    def _write_skill(self, text: str, purpose: str) -> None:
        # A tracked link came with the repository, and must not choose a file for us to overwrite.
        if not self._is_tracked(self.skill):
            self.plan.write(self.skill, text, purpose)

    def _has_server(self) -> bool:
        text = self.config.servers and self.plan.text(self.servers)
        return "plainbrain" in text and "--no-briefing" in text

    def _add_server(self) -> None:
        words = installer.server_command(self.root)
        server = {"command": words[0], "args": words[1:]}
        add = f"{self.config.add_server} {installer.command_line(words)}"
        if not self.config.servers:
            self.plan.steps.append(f"Add the MCP server yourself: {add}")
        elif self._is_tracked(self.servers):
            self.plan.steps.append(
                f"{self.config.servers} is shared through git, so add the server yourself: {add}"
            )
        elif self.servers.suffix == ".toml":
            lines = [f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in server.items()]
            table = "\n".join([f"[mcp_servers.{SERVER[1]}]", *lines])
            self._write_toml(blocks.put(self.plan.text(self.servers), table, blocks.HASH))
        else:
            SettingsFile(self.plan, self.servers).set_server(server, "the MCP server")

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


class UserInstaller:
    """Puts our hooks and skill into the user's own settings, for every project."""

    def __init__(self, plan: Plan, host: str, config: hooks.Config) -> None:
        self.plan, self.host, self.config, self.advice = plan, host, config, config.advice
        self.settings = Path(config.home(), config.user_settings)
        self.skill = Path(config.home(), "skills", installer.SKILL_FILE)

    def install(self) -> None:
        groups = hook_groups(self.host, self.config, [FOR_USER])
        hooks_file(self.plan, self.settings, self.config).set_hooks(
            groups, f"{len(groups)} hooks that call brain-hook"
        )
        skill = installer.skill(installer.command_line([installer.program("brain")]))
        self.plan.write(self.skill, skill, "when to record an outcome and open a loop")

    def uninstall(self) -> None:
        hooks_file(self.plan, self.settings, self.config).set_hooks({}, "our hooks")
        self.plan.write(self.skill, "", "our skill")

    def installed(self) -> dict[str, str]:
        commands = dict(hooks_file(self.plan, self.settings, self.config).our_commands())
        return {event: hook_program(commands.get(event, "")) for event in hook_type(self.host).moments}
