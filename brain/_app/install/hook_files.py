"""Reads and writes our hooks in a host's file: JSON settings that are also the user's, or a script."""

import json
import re
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from brain._app.install import jsonc
from brain._app.install.jsonc import Place
from brain._app.install.plan import Plan
from brain._senses.errors import BrainError
from brain._senses.hosts import hook_type, hooks, installer
from brain._senses.hosts.fields import part, parts, text
from brain._senses.secrets.mask import mask

_VERSION = ("version",)
_SCRIPT_COMMAND = r"const COMMAND = (\[.*\]);"
SERVER = ("mcpServers", "plainbrain")
# Ends the hook's command line: some hosts deny every call when a hook fails, as it does once we are gone.
ALWAYS_SUCCEED = "; exit 0"
# Tells the user's hook from the project's, so that one of them can stand back when both fire.
FOR_USER = "--user"


class SettingsFile:
    """Edits our hooks and our MCP server in one JSON file, and leaves the rest as it is."""

    def __init__(self, plan: Plan, path: Path, versioned: bool = False) -> None:
        self._plan, self._path, self._versioned = plan, path, versioned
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
            self._remove(place[:3] if len(parts(group, "hooks")) == 1 else place)
        if self._versioned:
            self._set_version(needed=bool(groups))
        for event, group in groups.items():
            self._put(("hooks", event, -1), group)
        self._plan.write(self._path, self._text, purpose)

    def set_server(self, server: dict[str, Any] | None, purpose: str) -> None:
        if jsonc.get(self._text, SERVER) == server:
            return
        self._remove(SERVER)
        if server:
            self._put(SERVER, server)
        self._plan.write(self._path, self._text, purpose)

    def _set_version(self, needed: bool) -> None:
        """Add the `version` that the host asks for, or take it out again if we added it."""
        if needed and not jsonc.has(self._text, _VERSION):
            self._plan.found_empty[self._label(_VERSION)] = ""
            self._put(_VERSION, 1)
        elif not needed and self._label(_VERSION) in self._plan.found_empty and not self._hooks():
            self._remove(_VERSION)

    def _hooks(self) -> dict[str, Any]:
        return part(jsonc.load(self._text), "hooks")

    def _our_handlers(self) -> Iterator[tuple[Place, dict[str, Any]]]:
        """The place of each handler of ours, and the group that holds it."""
        for event, groups in self._hooks().items():
            for index, group in enumerate(groups if isinstance(groups, list) else []):
                if not isinstance(group, dict):
                    continue
                if hook_program(text(group, "command")):
                    yield ("hooks", event, index), group
                for handler in (
                    each for each in parts(group, "hooks") if hook_program(text(each, "command"))
                ):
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


class ScriptFile:
    """A script of ours that a host loads, and that passes its events to `brain-hook`."""

    def __init__(self, plan: Plan, path: Path, template: str) -> None:
        self._plan, self._path, self._template = plan, path, Path(template).read_text(encoding="utf-8")

    def our_commands(self) -> Iterator[tuple[str, str]]:
        """Each event that the script passes on, and the command that it calls."""
        if found := re.search(_SCRIPT_COMMAND, script := self._plan.text(self._path)):
            line = installer.command_line(json.loads(found[1])) + ALWAYS_SUCCEED
            yield from ((event, line) for event in hooks.Hook.moments if f'"{event}"' in script)

    def set_hooks(self, groups: dict[str, dict[str, Any]], purpose: str) -> None:
        script = ""
        if group := next(iter(groups.values()), None):
            words = shlex.split(group["hooks"][0]["command"].removesuffix(ALWAYS_SUCCEED))
            script = re.sub(
                _SCRIPT_COMMAND, lambda _: f"const COMMAND = {json.dumps(words)};", self._template
            )
        self._plan.write(self._path, script, purpose)


def hook_groups(host: str, config: hooks.Config, arguments: list[str]) -> dict[str, dict[str, Any]]:
    """Our entry in a host's settings for each event."""
    line = installer.command_line([installer.program("brain-hook"), host, *arguments]) + ALWAYS_SUCCEED
    groups, hook = {}, hook_type(host)
    for event, moment in hook.moments.items():
        timeout = hook.timeout(moment) * config.timeout_unit
        matcher = {"matcher": config.matcher} if event in config.matched else {}
        handler = {"type": "command", "command": line, "timeout": timeout}
        groups[event] = matcher | (handler if config.versioned else {"hooks": [handler]})
    return groups


def hook_program(command: str) -> str:
    """The `brain-hook` that a command line of this or an earlier release calls, or "" for any other."""
    try:
        words = shlex.split(command.removesuffix(ALWAYS_SUCCEED))
    except ValueError:
        return ""
    if words[-2:-1] == ["--brain"]:
        del words[-2:]
    elif words[-1:] == [FOR_USER]:
        del words[-1]
    called = words[-2] if len(words) > 1 else ""
    return called if called.lower().removesuffix(".exe").endswith("brain-hook") else ""
