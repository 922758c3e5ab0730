"""Installs a brain into a host, and takes it out again.

An installer (`settings`, or an adapter's own) writes its changes into a `Plan`, which is shown or applied.
"""

import shlex
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from brain._app.install.plan import Installation, Plan
from brain._app.install.settings import SettingsInstaller
from brain._core.brain import OpenBrain, workplace
from brain._senses import adoption, consent, hosts
from brain._senses.errors import BrainError, InputError
from brain._senses.hook import prevention, sessions
from brain._senses.hosts.installer import Installer, brain_command, path_for
from brain._store.approval import speaks_for_user

CRON = "cron"
TARGETS = (*hosts.NAMES, CRON)


class Receipt(Struct):
    """What `uninstall` needs to know of an install."""

    user: bool = False
    found_empty: dict[str, str] = {}
    unfinished: str = ""  # "install" or "uninstall", while that is under way.


def install(
    brain: OpenBrain, host: str, *, mcp: bool, user: bool, replace_brainmd: bool, repair: bool | None = None
) -> Installation:
    if repair and not _can_repair(_checked(host)):
        able = ", ".join(filter(_can_repair, TARGETS))
        raise InputError(f"A call cannot be repaired on {host}. --repair is for {able}.")
    if repair and not speaks_for_user(brain.store.actor):
        raise BrainError("Only the user can turn repairs on.")
    if _checked(host) == CRON:
        return Installation(host, [], ["Add this line with `crontab -e`:"], _cron_line(brain.root))
    if mcp and not find_spec("mcp"):
        raise BrainError(
            'The MCP server needs the `mcp` extra. In plainbrain\'s folder: pip install ".[mcp]"'
        )
    plan = _plan(brain, receipts(brain).get(host, Receipt()))
    installer_for(brain, host, plan, user).install(mcp=mcp, replace_brainmd=replace_brainmd)
    if repair is not None:
        plan_consent(plan, host, None if user else str(brain.root), repair)
    if repair and (off := prevention.turned_off(str(brain.root))):
        plan.run(f"{' and '.join(off)} repairs", "back on", lambda: prevention.turn_on(str(brain.root)))
    if not adoption.is_heard(str(brain.root)):
        plan.steps.append("This brain came with the repository. Hooks hear it once you run `brain init`.")
    return _carry_out(brain, host, plan, Receipt(user, plan.found_empty), "install")


def uninstall(brain: OpenBrain, host: str, *, user: bool) -> Installation:
    if _checked(host) == CRON:
        return Installation(host, [], ["Remove this line with `crontab -e`:"], _cron_line(brain.root))
    receipt = receipts(brain).get(host, Receipt())
    plan = _plan(brain, receipt)
    installer_for(brain, host, plan, user or receipt.user).uninstall()
    if consent.answer(host, str(brain.root)) is not None:
        everywhere = user or receipt.user
        plan_consent(plan, host, None if everywhere else str(brain.root), False if everywhere else None)
    return _carry_out(brain, host, plan, Receipt(user or receipt.user, plan.found_empty), "uninstall")


def receipts(brain: OpenBrain) -> dict[str, Receipt]:
    return brain.local.read(sessions.INSTALLS, dict[str, Receipt])


def _checked(host: str) -> str:
    if host not in TARGETS:
        raise InputError(f"{host!r} is not a host. Use one of {', '.join(TARGETS)}.")
    return host


def _can_repair(host: str) -> bool:
    return host != CRON and hosts.hook_type(host).can_rewrite


def plan_consent(plan: Plan, host: str, root: str | None, allowed: bool | None) -> None:
    """Turn a host's repairs on or off for one brain, or with None for all. `allowed=None` withdraws."""
    if _can_repair(host) and (text := consent.changed(host, root, allowed)) is not None:
        purpose = f"cures and repairs {'on' if allowed else 'off'}{'' if root else ' in every project'}"
        plan.write(Path(consent.path()), text, purpose)


def installer_for(brain: OpenBrain, host: str, plan: Plan, user: bool) -> Installer:
    if config := hosts.config(host):
        return SettingsInstaller(plan, brain.root, host, config, user)
    own: Installer = import_module(f"{hosts.adapter(host).__name__}.installer").Installer(plan, brain.root)
    return own


def _cron_line(root: Path) -> str:
    """The line for a crontab. It is printed and not installed, as a crontab cannot be shared safely."""
    # Cron mails whatever is printed, and takes a bare % for the end of the command.
    command = f"PATH={shlex.quote(path_for('git'))} {shlex.join(brain_command(root, 'tick'))} >/dev/null"
    return "*/15 * * * * " + command.replace("%", "\\%")


def _plan(brain: OpenBrain, receipt: Receipt) -> Plan:
    return Plan(workplace(brain.root), receipt.found_empty, resuming=bool(receipt.unfinished))


def _carry_out(brain: OpenBrain, host: str, plan: Plan, receipt: Receipt, verb: str) -> Installation:
    """Applies the plan. The receipt is written first, so that after a kill either verb can finish."""
    changes = plan.changes()
    if not brain.dry:
        others = {name: each for name, each in receipts(brain).items() if name != host}
        brain.local.write(sessions.INSTALLS, others | {host: replace(receipt, unfinished=verb)})
        plan.apply()
        brain.local.write(sessions.INSTALLS, others | ({host: receipt} if verb == "install" else {}))
    return Installation(host, changes, plan.steps)
