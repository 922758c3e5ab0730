"""Puts our hooks and skill into the user's settings of each host on this machine, and takes them out."""

import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from pathlib import Path

import msgspec
from msgspec import Struct

from brain._app.install.plan import Installation, Plan
from brain._app.install.settings import UserInstaller
from brain._senses import consent, files, find, hosts, projects
from brain._senses.errors import BrainError
from brain._senses.hosts.installer import ForUser


class Receipt(Struct):
    """What `undo` needs to know of one host."""

    found_empty: dict[str, str] = {}
    had_hooks: bool = False  # From `install --user`, before any setup. They stay.
    unfinished: bool = False


class Wired(Struct):
    """What was changed in each host, or in a dry run would be, and why any host was left as it is."""

    hosts: list[Installation] = []
    problems: list[str] = []


def present() -> list[str]:
    """The hosts that have a settings folder on this machine, or a program on the PATH."""

    def has_settings(host: str) -> bool:
        config = getattr(hosts.adapter(host), "Config", None)
        return config is not None and os.path.isdir(config.home())

    return [host for host in hosts.NAMES if has_settings(host) or shutil.which(host.partition("-")[0])]


def installer_for(host: str, plan: Plan) -> ForUser | None:
    """The installer for a host's user settings, or None if each of its agents needs its own `install`."""
    adapter = hosts.adapter(host)
    if hasattr(adapter, "Config"):
        return UserInstaller(plan, host, adapter.Config())
    own = getattr(import_module(f"{adapter.__name__}.installer"), "UserInstaller", None)
    return own(plan) if own else None


def wire(*, repair: bool, dry: bool) -> Wired:
    """Install into every host that is present."""
    if not dry:
        _save(receipts())  # From here on, a project's first session makes its brain.
    return _for_each(present(), lambda host: _wire(host, repair, dry))


def unwire(*, dry: bool) -> Wired:
    """Take out what `wire` put in. A host that cannot be changed stays on record, for another try."""
    result = _for_each(list(receipts()), lambda host: _unwire(host, dry))
    if not (dry or result.problems):
        with suppress(FileNotFoundError):
            os.unlink(projects.setup_record())
    return result


def receipts() -> dict[str, Receipt]:
    try:
        return msgspec.json.decode(Path(projects.setup_record()).read_bytes(), type=dict[str, Receipt])
    except FileNotFoundError:
        return {}
    except (msgspec.DecodeError, UnicodeError):  # Our hooks can be found without it.
        return {host: Receipt() for host in present()}


def plan_for(receipt: Receipt) -> Plan:
    return Plan(Path(find.data_folder()), receipt.found_empty, resuming=receipt.unfinished)


def _for_each(names: list[str], change: Callable[[str], Installation]) -> Wired:
    result = Wired()
    for host in names:
        try:
            result.hosts.append(change(host))
        except (BrainError, OSError) as error:
            cause = str(error).partition("\n")[0]
            result.problems.append(f"{host} was left as it is: {cause}")
    return result


def _wire(host: str, repair: bool, dry: bool) -> Installation:
    known = receipts().get(host)
    plan = plan_for(known or Receipt())
    if (installer := installer_for(host, plan)) is None:
        return Installation(host, [], [f"In each agent's workspace: `brain init && brain install {host}`."])
    receipt = known or Receipt(plan.found_empty, had_hooks=any(installer.installed().values()))
    installer.install()
    if plan.changes():
        plan.steps.append(installer.advice)
    _plan_consent(plan, host, repair)
    return _carry_out(host, plan, receipt, dry, keep=True)


def _unwire(host: str, dry: bool) -> Installation:
    receipt = receipts()[host]
    plan = plan_for(receipt)
    if receipt.had_hooks:
        plan.steps.append(f"Its hooks were there before, and stay: `brain uninstall {host} --user`.")
    elif installer := installer_for(host, plan):
        installer.uninstall()
    _plan_consent(plan, host, None)
    return _carry_out(host, plan, receipt, dry, keep=False)


def _plan_consent(plan: Plan, host: str, allowed: bool | None) -> None:
    if hosts.hook_type(host).can_rewrite and (text := consent.changed(host, None, allowed)) is not None:
        plan.write(Path(consent.path()), text, f"cures and repairs {'on' if allowed else 'off'} for {host}")


def _carry_out(host: str, plan: Plan, receipt: Receipt, dry: bool, *, keep: bool) -> Installation:
    """Apply the plan. The receipt is written first, so that after a kill either command can finish."""
    changes, others = plan.changes(), {name: each for name, each in receipts().items() if name != host}
    if not dry:
        _save(others | {host: Receipt(plan.found_empty, receipt.had_hooks, unfinished=True)})
        plan.apply()
        _save(others | ({host: Receipt(plan.found_empty, receipt.had_hooks)} if keep else {}))
    return Installation(host, changes, plan.steps)


def _save(record: dict[str, Receipt]) -> None:
    text = msgspec.json.format(msgspec.json.encode(record, order="sorted"))
    files.replace(os.path.realpath(projects.setup_record()), text + b"\n")
