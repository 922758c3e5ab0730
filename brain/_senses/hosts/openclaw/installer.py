"""Installs into OpenClaw: by files where it reads files, and by its own commands for the rest."""

import json
import re
import shlex
import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from brain._senses.errors import BrainError
from brain._senses.hosts import blocks, installer
from brain._senses.hosts.fields import parsed, part, parts, text
from brain._senses.hosts.openclaw import NAME, cli, state_folder

_BRAINMD = re.compile(r"""\bnode +["']?[^\s"'`]{0,300}\breview\.js\b["']?( +(?:review|record|status)\b)?""")
_HEARTBEAT = "HEARTBEAT.md"
_INSTRUCTIONS = ("AGENTS.md", "TOOLS.md")
_HOOK = """---
name: {name}
description: "Gives the agent its plainbrain briefing"
metadata: {{ "openclaw": {{ "events": ["agent:bootstrap"] }} }}
---
"""


class Installer:
    advice = "Restart the Gateway, so that it loads the hook: `openclaw gateway restart`."

    def __init__(self, plan: installer.Plan, root: Path) -> None:
        self.plan, self.root = plan, root

    def installed(self) -> dict[str, str]:
        for handler in Path(state_folder(), "hooks").glob("plainbrain-*/handler.js"):
            found = re.search(r"^const \{.*?\} = (.*);$", handler.read_text(encoding="utf-8"), re.MULTILINE)
            if found and (settings := parsed(found[1])).get("root") == str(self.root):
                return dict.fromkeys(("bootstrap", "job"), text(settings, "hook"))
        return {}

    def is_outdated(self) -> bool:
        return False

    def install(self, *, mcp: bool, replace_brainmd: bool) -> None:
        def checklist(old: str, place: str = "The heartbeat's scratch") -> str:
            line = f"- Run `{self.brain} heartbeat` and answer its self-check."
            return blocks.put(self._without_brainmd(old, place, replace_brainmd), line, blocks.MARKDOWN)

        self._choose_agent()
        settings = {"hook": installer.program("brain-hook"), "root": str(self.root), "agent": self.agent}
        template = Path(__file__).with_name("handler.mjs").read_text(encoding="utf-8")
        handler = template.replace("SETTINGS", json.dumps(settings))
        if handler != self.plan.text(self.hook_folder / "handler.js"):
            self.plan.steps.append(self.advice)
        self._write_files(_HOOK.format(name=self.name), handler, installer.skill(self.brain))
        for name in _INSTRUCTIONS:
            unwire = partial(self._without_brainmd, place=name, replace=replace_brainmd)
            self._edit(name, unwire, "calls brain in place of brainmd")
        self._edit(_HEARTBEAT, partial(checklist, place=_HEARTBEAT), "the heartbeat, for older releases")
        self._enable_hook()
        if mcp:
            self._add_server()
        if (jobs := self._jobs("install")) is not None:
            self._add_job(jobs)
            self._edit_scratch(jobs, checklist)

    def uninstall(self) -> None:
        self._choose_agent()
        self._write_files("", "", "")
        without_block = partial(blocks.remove, comment=blocks.MARKDOWN)
        self._edit(_HEARTBEAT, without_block, "our block")
        self._unset("hooks", "internal", "entries", self.name)
        self._unset("mcp", "servers", self.name)
        if (jobs := self._jobs("uninstall")) is not None:
            for job in jobs:
                if job.get("name") == self.name:
                    self._run("our job", "cron", "rm", job["id"])
            self._edit_scratch(jobs, without_block)

    def _choose_agent(self) -> None:
        """Picks the agent whose workspace the project is, or else the default one."""
        if not shutil.which("openclaw"):
            raise BrainError("`openclaw` is not on the PATH. Run this where the Gateway runs, as its user.")
        here = self.plan.project.resolve()
        agent = max(
            cli.ask("agents", "list"),
            key=lambda each: (Path(each["workspace"]).resolve() == here, bool(each.get("isDefault"))),
        )
        self.agent, self.workspace = agent["id"], Path(agent["workspace"])
        self.name = f"plainbrain-{self.agent}"
        self.hook_folder = Path(state_folder(), "hooks", self.name)
        self.brain = installer.command_line(installer.brain_command(self.root))

    def _write_files(self, hook: str, handler: str, skill: str) -> None:
        self.plan.write(self.hook_folder / "HOOK.md", hook, "declares the hook")
        self.plan.write(self.hook_folder / "handler.js", handler, "gives the briefing at bootstrap")
        skill_file = self.workspace / "skills" / installer.SKILL_FILE
        self.plan.write(skill_file, skill, "when to record an outcome and open a loop")

    def _edit(self, name: str, edit: Callable[[str], str], purpose: str) -> None:
        self.plan.write(self.workspace / name, edit(self.plan.text(self.workspace / name)), purpose)

    def _add_server(self) -> None:
        command, *arguments = installer.server_command(self.root)
        server = {"command": command, "args": arguments}
        if part(_config("mcp"), "servers").get(self.name) != server:
            self._run("the MCP server", "mcp", "set", self.name, json.dumps(server))

    def _without_brainmd(self, content: str, place: str, replace: bool) -> str:
        if replace:
            return _BRAINMD.sub(lambda call: self.brain + (call[1] or " review"), content)
        if _BRAINMD.search(content):
            self.plan.steps.append(
                f"{place} still runs brainmd's review.js, and two engines would rewrite one file. "
                f"To replace those calls: `brain install {NAME} --replace-brainmd`."
            )
        return content

    def _enable_hook(self) -> None:
        hooks = part(_config("hooks"), "internal")
        entries = part(hooks, "entries")
        if hooks.get("enabled") is False:
            self.plan.steps.append("Hooks are off: `openclaw config set hooks.internal.enabled true`.")
        # With hooks on and none named, all are loaded, and naming ours would turn the others off.
        loads_all = hooks.get("enabled") and not entries
        if not loads_all and not part(entries, self.name).get("enabled"):
            self._run(
                "turns the hook on", "config", "set", f"hooks.internal.entries.{self.name}.enabled", "true"
            )

    def _unset(self, *keys: str) -> None:
        """Removes a setting, with the objects around it that hold nothing else."""
        levels = [_config(keys[0])]
        for key in keys[1:-1]:
            levels.append(part(levels[-1], key))
        if keys[-1] in levels[-1]:
            while levels and len(levels[-1]) == 1:
                levels.pop()
            self._run("our setting", "config", "unset", ".".join(keys[: len(levels) + 1]))

    def _jobs(self, verb: str) -> list[dict[str, Any]] | None:
        try:
            return parts(cli.ask("cron", "list", "--all"), "jobs")
        except BrainError as error:
            self.plan.steps.append(
                f"Start the Gateway and run `brain {verb} {NAME}` again, for the job. {error}"
            )
            return None

    def _add_job(self, jobs: list[dict[str, Any]]) -> None:
        argv = [installer.program("brain-hook"), NAME]
        env = {"BRAIN_ROOT": str(self.root), "PATH": installer.path_for("openclaw", "node", "git")}
        ours = [job for job in jobs if job.get("name") == self.name]
        for job in jobs:
            if "review.js" in json.dumps(job.get("payload")):
                self.plan.steps.append(
                    f"The job {job.get('name')!r} runs brainmd: `openclaw cron rm {job['id']}`."
                )
        if [(job["payload"].get("argv"), job["payload"].get("env")) for job in ours] == [(argv, env)]:
            return
        for job in ours:
            self._run("our old job", "cron", "rm", job["id"])
        payload = {"hook_event_name": "job", "agent": self.agent}
        options = ["--name", self.name, "--every", "15m", "--no-deliver", "--command-argv", json.dumps(argv)]
        options += ["--command-input", json.dumps(payload)]
        options += [word for name, value in env.items() for word in ("--command-env", f"{name}={value}")]
        self._run("imports new sessions and ticks, with no model", "cron", "add", *options)

    def _edit_scratch(self, jobs: list[dict[str, Any]], edit: Callable[[str], str]) -> None:
        for job in jobs:
            if text(part(job, "payload"), "kind") == "heartbeat" and job.get("agentId") == self.agent:
                current = cli.ask("cron", "scratch", job["id"])
                old = text(part(current, "scratch"), "content")
                if (new := edit(old)) != old:
                    guard = ("--expected-revision", str(current.get("currentRevision", 0)))
                    how = ("--file", "-") if new else ("--unset",)
                    self._run(
                        "the heartbeat's checklist", "cron", "scratch", job["id"], *guard, *how, stdin=new
                    )

    def _run(self, purpose: str, *arguments: str, stdin: str = "") -> None:
        shown = shlex.join(["openclaw", *arguments[:4]]) + (" …" if arguments[4:] else "")
        self.plan.run(shown, purpose, partial(cli.run, *arguments, stdin=stdin))


def _config(key: str) -> dict[str, Any]:
    try:
        return part({key: cli.ask("config", "get", key)}, key)
    except BrainError:
        return {}  # Not set.
