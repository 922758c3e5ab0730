"""Wiring a brain into a host, and taking it out again."""

from importlib.util import find_spec

from msgspec import Struct

from brain._flows.install import cron, openclaw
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


def install(mind: Mind, host: str, *, mcp: bool, user: bool, replace_brainmd: bool) -> Installation:
    if _checked(host) == cron.NAME:
        return Installation(host, [], [cron.ADVICE], cron.line(mind.root))
    if mcp and not find_spec("mcp"):
        raise BrainError(
            'The MCP server needs the `mcp` extra. In plainbrain\'s folder: pip install ".[mcp]"'
        )
    installed = receipts(mind)
    plan = _plan(mind, installed.get(host))
    if wiring := hosts.hook_type(host).wiring():
        Hooked(plan, mind.root, host, wiring, user).install(mcp)
    else:
        openclaw.OpenClaw(plan, mind.root).install(mcp, replace_brainmd)
    # First, so that an install that stops halfway can still be taken out.
    mind.local.write(sessions.INSTALLS, installed | {host: Receipt(user, plan.found_empty)})
    return _carry_out(mind, host, plan)


def uninstall(mind: Mind, host: str, *, user: bool) -> Installation:
    if _checked(host) == cron.NAME:
        return Installation(host, [], [cron.PARTING_ADVICE], cron.line(mind.root))
    installed = receipts(mind)
    receipt = installed.pop(host, Receipt())
    plan = _plan(mind, receipt)
    if wiring := hosts.hook_type(host).wiring():
        Hooked(plan, mind.root, host, wiring, user or receipt.user).uninstall()
    else:
        openclaw.OpenClaw(plan, mind.root).uninstall()
    done = _carry_out(mind, host, plan)
    mind.local.write(sessions.INSTALLS, installed)
    return done


def receipts(mind: Mind) -> dict[str, Receipt]:
    return mind.local.read(sessions.INSTALLS, dict[str, Receipt])


def _checked(host: str) -> str:
    if host not in TARGETS:
        raise InputError(f"{host!r} is not a host. Use one of {', '.join(TARGETS)}.")
    return host


def _plan(mind: Mind, receipt: Receipt | None) -> Plan:
    return Plan(workplace(mind.root), receipt.found_empty if receipt else {})


def _carry_out(mind: Mind, host: str, plan: Plan) -> Installation:
    changes = plan.changes()
    if not mind.dry:
        plan.apply()
    return Installation(host, changes, plan.steps)
