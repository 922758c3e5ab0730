"""Whether a host's hooks are in place, call a program that exists, and fire."""

import os
from datetime import UTC, datetime
from pathlib import Path

from brain._app import install
from brain._app.doctor import Finding
from brain._app.install.plan import Plan
from brain._app.install.settings import Hooks, programs
from brain._app.setup.wiring import Receipt
from brain._core.brain import OpenBrain, workplace
from brain._senses import clock, hosts, projects
from brain._senses.errors import BrainError
from brain._senses.hook import sessions
from brain._senses.hosts.hooks import Config
from brain._senses.hosts.reader import Reader
from brain._senses.text import ago

_SETUP = "`brain setup`"


def of_brain(brain: OpenBrain, host: str) -> Finding | None:
    """The state of a host's hooks, or None if they were never installed."""
    receipt, again = install.receipts(brain).get(host), f"`brain install {host}`"
    if receipt and (verb := receipt.unfinished):
        return Finding(host, False, f"an {verb} was cut off", f"`brain {verb} {host}`")
    installer = install.installer_for(brain, host, Plan(workplace(brain.root), {}), user=False)
    try:
        expected = installer.installed()
    except BrainError as error:
        return _unreadable(host, error)
    fired = _firings([str(brain.root)], host)
    if not any(expected.values()):
        if receipt:
            return Finding(host, False, "the hooks are gone", again)
        last = fired.get(sessions.PLUGIN)
        return Finding(host, True, "heard through the plugin", "", {"last session": last}) if last else None
    times = {event: fired.get(event) for event, program in expected.items() if program}
    if cause := _fault(expected):
        return Finding(host, False, cause, again, times)
    if not fired:
        return Finding(host, False, "installed, but never fired", installer.advice)
    if installer.is_outdated():
        return Finding(host, True, f"installed by an earlier release. To upgrade: {again}", "", times)
    return Finding(host, True, "installed", "", times)


def of_user(host: str, config: Config, receipt: Receipt | None, roots: list[str]) -> Finding:
    """The state of the hooks that `setup` puts into a host, for the brains at `roots`."""
    try:
        commands = Hooks(Plan(Path.home(), {}), host, config).commands()
    except (BrainError, OSError) as error:
        return _unreadable(host, error)
    last = max(_firings(roots, host).values(), default=None)
    if receipt and receipt.unfinished:
        return Finding(host, False, "a setup was cut off", _SETUP)
    if not commands:
        return Finding(host, False, "it is on this machine, and has no hooks for every project", _SETUP)
    if cause := _fault(programs(host, commands)):
        return Finding(host, False, cause, _SETUP)
    if not last and _has_run_since_setup(host):
        cure = config.user_advice or "Start a new session: one that is running keeps its old hooks."
        return Finding(host, False, "it has run since the setup, and no hook has fired", cure)
    fired = f"last fired {ago(last, clock.now())}" if last else "no session yet"
    return Finding(host, True, f"installed for every project; {fired}")


def _has_run_since_setup(host: str) -> bool:
    since = os.path.getmtime(projects.setup_record())
    recent = getattr(hosts.adapter(host), "Transcript", Reader).candidates("", since)
    heads = (hosts.opened(path) for path in recent if os.path.getmtime(path) > since)
    return any(head and head.cwd and projects.may_be(head.cwd) for head in heads)


def _fault(called: dict[str, str]) -> str:
    """What is wrong with the programs that a host's events call, or ""."""
    if gone := [program for program in called.values() if program and not os.access(program, os.X_OK)]:
        return f"the hooks call {gone[0]}, which is gone"
    missing = [event for event, program in called.items() if not program]
    return f"no hook for {', '.join(missing)}" if missing else ""


def _firings(roots: list[str], host: str) -> dict[str, datetime]:
    """When each of a host's events last fired for any of these brains."""
    times = sorted(pair for root in roots for pair in sessions.firings(root, host).items())
    return {event: datetime.fromtimestamp(when, UTC) for event, when in times}


def _unreadable(host: str, error: Exception) -> Finding:
    return Finding(host, False, str(error).partition("\n")[0], "Mend that file: the host skips all of it.")
