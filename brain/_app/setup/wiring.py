"""Puts our hooks and skill into the user's settings of each host on this machine, and takes them out."""

import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from brain._app import install
from brain._app.install.hook_files import FOR_USER
from brain._app.install.plan import Installation, Plan
from brain._app.install.settings import Hooks
from brain._app.setup import overview
from brain._senses import consent, files, find, hosts, projects
from brain._senses.errors import BrainError
from brain._senses.hook import sessions


class Receipt(Struct):
    """What `undo` needs to know of one host."""

    found_empty: dict[str, str] = {}
    had_hooks: bool = False  # From `install --user`, before any setup. They stay.
    had_repair: bool = False  # Likewise.
    settings: str = ""  # The file with the hooks, which a variable of the host's may have chosen.
    unfinished: bool = False


class Wired(Struct):
    """What was changed in each host, or in a dry run would be, and why any host was left as it is."""

    hosts: list[Installation] = []
    problems: list[str] = []


def present() -> list[str]:
    """The hosts that have a settings folder on this machine, or a program on the PATH."""
    folders = {host: config.home() for host in hosts.NAMES if (config := hosts.config(host))}
    programs = {host for host in hosts.NAMES if shutil.which(host.partition("-")[0])}
    return [host for host in hosts.NAMES if host in programs or os.path.isdir(folders.get(host, ""))]


def wire(*, repair: bool | None, dry: bool) -> Wired:
    """Install into every host that is present. If `repair` is None, only a new host's is turned on."""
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
        found = msgspec.json.decode(Path(projects.setup_record()).read_bytes(), type=dict[str, Receipt])
        return {host: found[host] for host in hosts.NAMES if host in found}
    except FileNotFoundError:
        return {}
    except (msgspec.DecodeError, UnicodeError):  # Our hooks can be found without it.
        return {host: Receipt() for host in present()}


def _plan_for(receipt: Receipt) -> Plan:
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


def _wire(host: str, repair: bool | None, dry: bool) -> Installation:
    if (config := hosts.config(host)) is None:
        return Installation(host, [], [f"In each agent's workspace: `brain init && brain install {host}`."])
    known = receipts().get(host)
    plan = _plan_for(known or Receipt())
    hooks = Hooks(plan, host, config)
    had_repair = bool(consent.answer(host, find.data_folder()))
    receipt = replace(known or Receipt({}, bool(hooks.commands()), had_repair), settings=str(hooks.settings))
    hooks.put([FOR_USER])
    hooks.put_skill()
    firings = (sessions.firings(each.brain, host) for each in overview.listed())
    if config.user_advice and (plan.changes() or not any(firings)):
        plan.steps.append(config.user_advice)
    if repair is not None or not known or known.unfinished:
        install.plan_consent(plan, host, None, repair is not False)
    return _carry_out(host, plan, receipt, dry, keep=True)


def _unwire(host: str, dry: bool) -> Installation:
    receipt = receipts()[host]
    plan = _plan_for(receipt)
    if receipt.had_hooks:
        plan.steps.append(f"Its hooks were there before, and stay: `brain uninstall {host} --user`.")
    elif config := hosts.config(host):
        hooks = Hooks(plan, host, config)
        if receipt.settings not in ("", str(hooks.settings)) and os.path.exists(receipt.settings):
            raise BrainError(f"its hooks are in {receipt.settings}. Set the variable that named that folder.")
        hooks.remove()
        hooks.remove_skill()
    if not receipt.had_repair:
        install.plan_consent(plan, host, None, None)
    return _carry_out(host, plan, receipt, dry, keep=False)


def _carry_out(host: str, plan: Plan, receipt: Receipt, dry: bool, *, keep: bool) -> Installation:
    """Apply the plan. The receipt is written first, so that after a kill either command can finish."""
    changes, others = plan.changes(), {name: each for name, each in receipts().items() if name != host}
    if not dry:
        receipt = replace(receipt, found_empty=plan.found_empty, unfinished=False)
        _save(others | {host: replace(receipt, unfinished=True)})
        plan.apply()
        _save(others | ({host: receipt} if keep else {}))
    return Installation(host, changes, plan.steps)


def _save(record: dict[str, Receipt]) -> None:
    text = msgspec.json.format(msgspec.json.encode(record, order="sorted"))
    files.replace(os.path.realpath(projects.setup_record()), text + b"\n")
