"""Our hooks and our MCP server in a host's JSON settings, among everything else that is there."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from brain._flows.install import jsonc, programs
from brain._flows.install.jsonc import Place
from brain._flows.install.plan import Plan
from brain._senses.errors import BrainError
from brain._senses.hosts.fields import part, parts, text
from brain._senses.mask import mask

SERVER = ("mcpServers", "plainbrain")


class SettingsFile:
    def __init__(self, plan: Plan, path: Path) -> None:
        self._plan, self._path = plan, path
        self._text = plan.text(path) if plan.text(path).strip() else "{}\n"
        try:
            settings = jsonc.load(self._text)
        except json.JSONDecodeError as error:
            raise self._broken(f"line {error.lineno}: {error.msg}") from None
        if not isinstance(settings, dict):
            raise self._broken("expected a JSON object")

    def get(self, *place: str) -> Any:
        return jsonc.get(self._text, place)

    def _our_groups(self) -> dict[str, list[dict[str, Any]]]:
        """By event, the groups that hold a handler of ours."""
        found: dict[str, list[dict[str, Any]]] = {}
        for (_, event, *_), group in self._our_handlers():
            found.setdefault(str(event), []).append(group)
        return found

    def our_commands(self) -> Iterator[tuple[str, str]]:
        """Each event with a handler of ours, and its command."""
        for place, _ in self._our_handlers():
            yield str(place[1]), jsonc.get(self._text, place)["command"]

    def set_hooks(self, groups: dict[str, dict[str, Any]], purpose: str) -> None:
        if self._our_groups() == {event: [group] for event, group in groups.items()}:
            return
        for place, group in reversed([*self._our_handlers()]):
            self._remove(place[:3] if len(group["hooks"]) == 1 else place)
        for event, group in groups.items():
            self._put(("hooks", event, -1), group)
        self._plan.write(self._path, self._text, purpose)

    def set_server(self, server: dict[str, Any] | None, purpose: str) -> None:
        if self.get(*SERVER) == server:
            return
        self._remove(SERVER)
        if server:
            self._put(SERVER, server)
        self._plan.write(self._path, self._text, purpose)

    def _our_handlers(self) -> Iterator[tuple[Place, dict[str, Any]]]:
        for event, groups in part(jsonc.load(self._text), "hooks").items():
            for index, group in enumerate(groups if isinstance(groups, list) else []):
                handlers = parts(group, "hooks") if isinstance(group, dict) else []
                for handler in filter(_is_ours, handlers):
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


def _is_ours(handler: dict[str, Any]) -> bool:
    return bool(programs.hook_program(text(handler, "command")))
