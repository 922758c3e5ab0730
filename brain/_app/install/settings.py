"""Installs into a host that keeps its hooks in JSON settings. The adapter's `Config` says where."""

import json
import shlex
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from brain._app.init import git_pattern
from brain._app.install import jsonc
from brain._app.install.jsonc import Place
from brain._app.install.plan import Plan
from brain._core.brain import project_of
from brain._senses.errors import BrainError, InputError
from brain._senses.hosts import blocks, hook_type, hooks, installer
from brain._senses.hosts.fields import part, parts, text
from brain._senses.secrets.mask import mask
from brain._store import git

_SERVER = ("mcpServers", "plainbrain")
# Ends the hook's command line: some hosts deny every call when a hook fails, as it does once we are gone.
_ALWAYS_SUCCEED = "; exit 0"
# Tells the user's hook from the project's, so that one of them can stand back when both fire.
_FOR_USER = "--user"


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
        groups = _hook_groups(self.host, self.config, [_FOR_USER] if self.user else named)
        reach = ", in every project that has a brain" if self.user else ""
        purpose = f"{len(groups)} hooks that call brain-hook{reach}"
        SettingsFile(self.plan, self.settings).set_hooks(groups, purpose)
        brain = [installer.program("brain")] if project_of(self.root) else installer.brain_command(self.root)
        skill = installer.skill(installer.command_line(brain))
        self._write_skill(skill, "when to record an outcome and open a loop")
        if mcp:
            self._add_server()
        self._keep_out_of_git([self.settings, self.skill, *([self.servers] if self._has_server() else [])])
        if self.plan.changes():
            self.plan.steps.append(self.advice)

    def uninstall(self) -> None:
        SettingsFile(self.plan, self.settings).set_hooks({}, "our hooks")
        SettingsFile(self.plan, self.project_settings).set_hooks({}, "our hooks")
        self._write_skill("", "our skill")
        if self.servers.suffix == ".toml":
            theirs = blocks.remove(self.plan.text(self.servers), blocks.HASH)
            self.plan.write(self.servers, theirs, "our server")
        else:
            SettingsFile(self.plan, self.servers).set_server(None, "our server")
        self._keep_out_of_git([])
        if not self.user and "brain-hook" in self.plan.text(self.user_settings):
            self.plan.steps.append(
                f"Your own settings still call brain-hook: `brain uninstall {self.host} --user`."
            )

    def installed(self) -> dict[str, str]:
        found = {event: _hook_program(line) for event, line in self._commands().items()}
        return found | {event: "" for event in self.hook.moments if event not in found}

    def is_outdated(self) -> bool:
        return not all(line.endswith(_ALWAYS_SUCCEED) for line in self._commands().values())

    def _commands(self) -> dict[str, str]:
        """For each event, the command line of ours that the host's settings hold."""
        paths = self.user_settings, self.project_settings
        files = [SettingsFile(self.plan, path) for path in paths if "brain-hook" in self.plan.text(path)]
        return dict(pair for file in files for pair in file.our_commands())

    def _write_skill(self, text: str, purpose: str) -> None:
        # A tracked link came with the repository, and must not choose a file for us to overwrite.
        if not self._is_tracked(self.skill):
            self.plan.write(self.skill, text, purpose)

    def _has_server(self) -> bool:
        text = self.plan.text(self.servers)
        return "plainbrain" in text and "--no-briefing" in text

    def _add_server(self) -> None:
        words = installer.server_command(self.root)
        server = {"command": words[0], "args": words[1:]}
        if self._is_tracked(self.servers):
            add = f"{self.config.add_server} {installer.command_line(words)}"
            self.plan.steps.append(
                f"{self.config.servers} is shared through git, so add the server yourself: {add}"
            )
        elif self.servers.suffix == ".toml":
            lines = [f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in server.items()]
            table = "\n".join([f"[mcp_servers.{_SERVER[1]}]", *lines])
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
        groups = _hook_groups(self.host, self.config, [_FOR_USER])
        SettingsFile(self.plan, self.settings).set_hooks(groups, f"{len(groups)} hooks that call brain-hook")
        skill = installer.skill(installer.command_line([installer.program("brain")]))
        self.plan.write(self.skill, skill, "when to record an outcome and open a loop")

    def uninstall(self) -> None:
        SettingsFile(self.plan, self.settings).set_hooks({}, "our hooks")
        self.plan.write(self.skill, "", "our skill")

    def installed(self) -> dict[str, str]:
        commands = dict(SettingsFile(self.plan, self.settings).our_commands())
        return {event: _hook_program(commands.get(event, "")) for event in hook_type(self.host).moments}


class SettingsFile:
    """Edits our hooks and our MCP server in one JSON file, and leaves the rest as it is."""

    def __init__(self, plan: Plan, path: Path) -> None:
        self._plan, self._path = plan, path
        self._text = plan.text(path) if plan.text(path).strip() else "{}\n"
        try:
            settings = jsonc.load(self._text)
        except json.JSONDecodeError as error:
            raise self._broken(f"line {error.lineno}: {error.msg}") from None
        if not isinstance(settings, dict):
            raise self._broken("expected a JSON object")

    def our_commands(self) -> Iterator[tuple[str, str]]:
        """Each event with a handler of ours, and its command."""
        for place, _ in self._our_handlers():
            yield str(place[1]), jsonc.get(self._text, place)["command"]

    def set_hooks(self, groups: dict[str, dict[str, Any]], purpose: str) -> None:
        ours = [*self._our_handlers()]
        if len(ours) == len(groups) and {place[1]: group for place, group in ours} == groups:
            return
        for place, group in reversed(ours):
            self._remove(place[:3] if len(group["hooks"]) == 1 else place)
        for event, group in groups.items():
            self._put(("hooks", event, -1), group)
        self._plan.write(self._path, self._text, purpose)

    def set_server(self, server: dict[str, Any] | None, purpose: str) -> None:
        if jsonc.get(self._text, _SERVER) == server:
            return
        self._remove(_SERVER)
        if server:
            self._put(_SERVER, server)
        self._plan.write(self._path, self._text, purpose)

    def _our_handlers(self) -> Iterator[tuple[Place, dict[str, Any]]]:
        """The place of each handler of ours, and the group that holds it."""
        for event, groups in part(jsonc.load(self._text), "hooks").items():
            for index, group in enumerate(groups if isinstance(groups, list) else []):
                handlers = parts(group, "hooks") if isinstance(group, dict) else []
                for handler in (each for each in handlers if _hook_program(text(each, "command"))):
                    yield ("hooks", event, index, "hooks", group["hooks"].index(handler)), group

    def _put(self, place: Place, value: object) -> None:
        for depth in range(1, len(place)):
            container = jsonc.get(self._text, place[:depth])
            kind = list if isinstance(place[depth], int) else dict
            if jsonc.has(self._text, place[:depth]) and not isinstance(container, kind):
                raise self._broken(
                    f"`{place[depth - 1]}` must be {'a list' if kind is list else 'an object'}"
                )
            if container == kind():
                self._plan.found_empty[self._label(place[:depth])] = ""
        self._text = jsonc.put(self._text, place, value)

    def _remove(self, place: Place) -> None:
        if not jsonc.has(self._text, place):
            return
        self._text = jsonc.remove(self._text, place)
        above = place[:-1]
        if above and not jsonc.get(self._text, above) and self._label(above) not in self._plan.found_empty:
            self._remove(above)

    def _label(self, place: Place) -> str:
        return mask(f"{self._path}#{'/'.join(map(str, place))}")

    def _broken(self, cause: str) -> BrainError:
        return BrainError(f"{self._path}, {cause}.\nMend that first. Nothing was changed.")


def _hook_groups(host: str, config: hooks.Config, arguments: list[str]) -> dict[str, dict[str, Any]]:
    """Our entry in a host's settings for each event."""
    line = installer.command_line([installer.program("brain-hook"), host, *arguments]) + _ALWAYS_SUCCEED
    groups, hook = {}, hook_type(host)
    for event, moment in hook.moments.items():
        timeout = hook.timeout(moment) * config.timeout_unit
        matcher = {"matcher": config.matcher} if event in config.matched else {}
        groups[event] = {**matcher, "hooks": [{"type": "command", "command": line, "timeout": timeout}]}
    return groups


def _hook_program(command: str) -> str:
    """The `brain-hook` that a command line of this or an earlier release calls, or "" for any other."""
    try:
        words = shlex.split(command.removesuffix(_ALWAYS_SUCCEED))
    except ValueError:
        return ""
    if words[-2:-1] == ["--brain"]:
        del words[-2:]
    elif words[-1:] == [_FOR_USER]:
        del words[-1]
    called = words[-2] if len(words) > 1 else ""
    return called if called.lower().removesuffix(".exe").endswith("brain-hook") else ""
