"""Installs into a host that keeps its hooks in JSON settings. The adapter's `Config` says where."""

import json
import tomllib
from pathlib import Path

from brain._app.init import git_pattern
from brain._app.install.hook_files import (
    ALWAYS_SUCCEED,
    FOR_USER,
    SERVER,
    ScriptFile,
    SettingsFile,
    hook_groups,
    hook_program,
)
from brain._app.install.plan import Plan
from brain._core.brain import project_of
from brain._senses.errors import BrainError, InputError
from brain._senses.hosts import blocks, hook_type, hooks, installer
from brain._store import git


class Hooks:
    """Our hooks and skill in one place: a project, or without one the user's own settings."""

    def __init__(self, plan: Plan, host: str, config: hooks.Config, project: Path | None = None) -> None:
        self._plan, self._host, self._config = plan, host, config
        self.settings = project / config.settings if project else Path(config.home(), config.user_settings)
        skills = project / config.skills if project else Path(config.home(), "skills")
        self.skill = skills / installer.SKILL_FILE

    def put(self, arguments: list[str], reach: str = "") -> None:
        groups = hook_groups(self._host, self._config, arguments)
        self._file().set_hooks(groups, f"{len(groups)} hooks that call brain-hook{reach}")

    def put_skill(self, *options: str) -> None:
        text = installer.skill(installer.command_line([installer.program("brain"), *options]))
        self._plan.write(self.skill, text, "when to record an outcome and open a loop")

    def remove(self) -> None:
        self._file().set_hooks({}, "our hooks")

    def remove_skill(self) -> None:
        self._plan.write(self.skill, "", "our skill")

    def commands(self) -> dict[str, str]:
        """For each event that has one, the command line of ours."""
        return dict(self._file().our_commands())

    def _file(self) -> SettingsFile | ScriptFile:
        if self._config.script:
            return ScriptFile(self._plan, self.settings, self._config.script)
        return SettingsFile(self._plan, self.settings, self._config.versioned)


def programs(host: str, commands: dict[str, str]) -> dict[str, str]:
    """For each event that should have a hook, the program that it calls, or "" if it has none."""
    return {event: hook_program(commands.get(event, "")) for event in hook_type(host).moments}


class SettingsInstaller:
    """Installs one brain: its hooks, its skill, its server, and the patterns that hide them from git."""

    def __init__(self, plan: Plan, root: Path, host: str, config: hooks.Config, user: bool) -> None:
        self.plan, self.root, self.host, self.config = plan, root, host, config
        self.in_project, self.for_user = Hooks(plan, host, config, plan.project), Hooks(plan, host, config)
        self.servers = plan.project / config.servers
        # A path on this machine is of no use to teammates, so it never goes into a tracked file.
        self.user = user or self._is_tracked(self.in_project.settings)
        self.hooks = self.for_user if self.user else self.in_project
        self.advice = config.advice

    def install(self, *, mcp: bool, replace_brainmd: bool) -> None:
        named = [] if project_of(self.root) else ["--brain", str(self.root)]
        if self.user and named:
            raise InputError(f"Hooks in {self.hooks.settings} would feed every project into {self.root}.")
        if self.user:
            self.hooks.put([FOR_USER], ", in every project that has a brain")
        else:
            self.hooks.put(named)
        # A tracked link came with the repository, and must not choose a file for us to overwrite.
        if not self._is_tracked(self.hooks.skill):
            self.hooks.put_skill(*named)
        if mcp:
            self._add_server()
        self._keep_out_of_git([self.hooks.settings, self.hooks.skill, *[self.servers] * self._has_server()])
        if self.plan.changes():
            self.plan.steps.append(self.advice)

    def uninstall(self) -> None:
        self.hooks.remove()
        self.in_project.remove()
        if not self._is_tracked(self.hooks.skill):
            self.hooks.remove_skill()
        if self.servers.suffix == ".toml":
            theirs = blocks.remove(self.plan.text(self.servers), blocks.HASH)
            self.plan.write(self.servers, theirs, "our server")
        elif self.config.servers:
            SettingsFile(self.plan, self.servers).set_server(None, "our server")
        self._keep_out_of_git([])
        if not self.user and "brain-hook" in self.plan.text(self.for_user.settings):
            self.plan.steps.append(
                f"Your own settings still call brain-hook: `brain uninstall {self.host} --user`."
            )

    def installed(self) -> dict[str, str]:
        return programs(self.host, self._commands())

    def is_outdated(self) -> bool:
        return not all(line.endswith(ALWAYS_SUCCEED) for line in self._commands().values())

    def _commands(self) -> dict[str, str]:
        places = (self.for_user, self.in_project)
        ours = (each for each in places if "brain-hook" in self.plan.text(each.settings))
        return {event: line for each in ours for event, line in each.commands().items()}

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
        """Whether git tracks the file, what it links to, or a link that takes it out of the project."""
        project = self.plan.project
        above = (each for each in path.parents if project in each.parents and each.is_symlink())
        leaving = (each for each in above if not each.resolve().is_relative_to(project.resolve()))
        names = self._names([path, *leaving])
        return bool(names and self._git("ls-files", "--", *names))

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
