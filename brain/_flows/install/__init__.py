"""Wiring a brain into a host, and taking it out again."""

import os
from datetime import UTC, datetime
from importlib.util import find_spec
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from brain._flows.install import cron, openclaw, programs
from brain._flows.install.hooked import Hooked
from brain._flows.install.plan import Installation, Plan
from brain._flows.opening import workplace
from brain._senses import hosts, sessions
from brain._senses.errors import BrainError, InputError
from brain._store.mind import Mind

TARGETS = (*hosts.NAMES, cron.NAME)


class Receipt(Struct):
    user: bool = False
    found_empty: dict[str, str] = {}
    unfinished: str = ""  # "install" or "uninstall", while that is under way.


class Health(NamedTuple):
    """How a host's hooks are doing, for `doctor`."""

    ok: bool
    text: str
    cure: str
    times: dict[str, datetime | None]  # When each event last fired.


def install(mind: Mind, host: str, *, mcp: bool, user: bool, replace_brainmd: bool) -> Installation:
    if _checked(host) == cron.NAME:
        return Installation(host, [], [cron.ADVICE], cron.line(mind.root))
    if mcp and not find_spec("mcp"):
        raise BrainError(
            'The MCP server needs the `mcp` extra. In plainbrain\'s folder: pip install ".[mcp]"'
        )
    plan = _plan(mind, receipts(mind).get(host, Receipt()))
    if wiring := hosts.hook_type(host).wiring():
        Hooked(plan, mind.root, host, wiring, user).install(mcp)
    else:
        openclaw.OpenClaw(plan, mind.root).install(mcp, replace_brainmd)
    return _carry_out(mind, host, plan, Receipt(user, plan.found_empty), "install")


def uninstall(mind: Mind, host: str, *, user: bool) -> Installation:
    if _checked(host) == cron.NAME:
        return Installation(host, [], [cron.PARTING_ADVICE], cron.line(mind.root))
    receipt = receipts(mind).get(host, Receipt())
    plan = _plan(mind, receipt)
    if wiring := hosts.hook_type(host).wiring():
        Hooked(plan, mind.root, host, wiring, user or receipt.user).uninstall()
    else:
        openclaw.OpenClaw(plan, mind.root).uninstall()
    return _carry_out(mind, host, plan, Receipt(user or receipt.user, plan.found_empty), "uninstall")


def health(mind: Mind, host: str) -> Health | None:
    """The state of a host's hooks, or None if they were never installed."""
    receipt, again = receipts(mind).get(host), f"`brain install {host}`"
    if receipt and receipt.unfinished:
        return Health(
            False, f"an {receipt.unfinished} was cut off", f"`brain {receipt.unfinished} {host}`", {}
        )
    hook = hosts.hook_type(host)
    wiring, lines = hook.wiring(), {}
    try:
        if wiring:
            lines = Hooked(_plan(mind, Receipt()), mind.root, host, wiring, user=False).commands()
            called = {event: programs.hook_program(line) for event, line in lines.items()}
        else:
            called = openclaw.called(mind.root)
    except BrainError as error:
        return Health(False, str(error).partition("\n")[0], "Mend that file: the host skips all of it.", {})
    if not called:
        return Health(False, "the hooks are gone", again, {}) if receipt else None
    fired = sessions.firings(str(mind.root), host)
    times = {event: datetime.fromtimestamp(fired[event], UTC) if event in fired else None for event in called}
    if gone := [program for program in called.values() if not os.access(program, os.X_OK)]:
        return Health(False, f"the hooks call {gone[0]}, which is gone", again, times)
    if wiring and (missing := [event for event in hook.moments if event not in called]):
        return Health(False, f"no hook for {', '.join(missing)}", again, times)
    if not fired:
        return Health(False, "installed, but never fired", wiring.advice if wiring else openclaw.ADVICE, {})
    if not all(line.endswith(programs.ALWAYS_SUCCEED) for line in lines.values()):
        return Health(True, f"installed by an earlier release. To upgrade: {again}", "", times)
    return Health(True, "installed", "", times)


def receipts(mind: Mind) -> dict[str, Receipt]:
    return mind.local.read(sessions.INSTALLS, dict[str, Receipt])


def _checked(host: str) -> str:
    if host not in TARGETS:
        raise InputError(f"{host!r} is not a host. Use one of {', '.join(TARGETS)}.")
    return host


def _plan(mind: Mind, receipt: Receipt) -> Plan:
    return Plan(workplace(mind.root), receipt.found_empty, resuming=bool(receipt.unfinished))


def _carry_out(mind: Mind, host: str, plan: Plan, receipt: Receipt, verb: str) -> Installation:
    """Applies the plan. The receipt is written first, so that after a kill either verb can finish."""
    changes = plan.changes()
    if not mind.dry:
        others = {name: each for name, each in receipts(mind).items() if name != host}
        mind.local.write(sessions.INSTALLS, others | {host: replace(receipt, unfinished=verb)})
        plan.apply()
        mind.local.write(sessions.INSTALLS, others | ({host: receipt} if verb == "install" else {}))
    return Installation(host, changes, plan.steps)
