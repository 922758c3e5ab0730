"""The machine's part of `doctor`: each host's user settings, and the other projects' brains."""

import os
import shlex
from collections.abc import Iterator

from brain._app import doctor, install
from brain._app.doctor import Finding
from brain._app.install.settings import Hooks, programs
from brain._app.plugins import open_brain
from brain._app.setup import overview, wiring
from brain._senses import clock, find, hosts, projects
from brain._senses.errors import BrainError
from brain._senses.hosts.hooks import Config
from brain._senses.hosts.reader import Reader
from brain._senses.secrets.mask import mask
from brain._senses.text import ago, count

_AGAIN = "`brain setup`"


def examine(apart_from: str = "") -> Iterator[Finding]:
    """What is working on a machine that is set up. The brain `apart_from` has had its own examination."""
    if not projects.is_set_up():
        return
    listed, receipts = overview.listed(), wiring.receipts()
    roots = [each.brain for each in listed if each.state in ("own", "kept")]
    for host in dict.fromkeys([*receipts, *wiring.present()]):
        try:
            if config := hosts.config(host):
                yield _host(host, config, receipts.get(host), roots)
        except (BrainError, OSError) as error:
            yield Finding(host, False, str(error).partition("\n")[0], "Mend that file: the host skips it.")
    others = [root for root in (*roots, find.personal_brain()) if root != apart_from and find.is_brain(root)]
    yield from (problem for root in others for problem in _problems(root))
    unused = f", and {len(listed) - len(roots)} not in use" if len(listed) > len(roots) else ""
    yield Finding("projects", True, f"{count(len(roots), 'brain')}{unused}: `brain projects`")


def _host(host: str, config: Config, receipt: wiring.Receipt | None, roots: list[str]) -> Finding:
    commands = Hooks(wiring.plan_for(wiring.Receipt()), host, config).commands()
    last = max(install.firings(roots, host).values(), default=None)
    if receipt and receipt.unfinished:
        return Finding(host, False, "a setup was cut off", _AGAIN)
    if not commands:
        return Finding(host, False, "it is on this machine, and has no hooks for every project", _AGAIN)
    if cause := install.fault(programs(host, commands)):
        return Finding(host, False, cause, _AGAIN)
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


def _problems(root: str) -> Iterator[Finding]:
    try:
        problems = [each.text for each in doctor.examine_briefly(open_brain(root)) if not each.ok]
    except (BrainError, OSError) as error:
        problems = [str(error).partition("\n")[0]]
    if problems:
        name = mask(projects.project_of(root) or "your personal brain")
        yield Finding(
            "projects", False, f"{name}: {problems[0]}", f"`brain --brain {shlex.quote(root)} doctor`"
        )
