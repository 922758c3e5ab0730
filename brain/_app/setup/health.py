"""The machine's part of `doctor`: each host's user settings, and the other projects' brains."""

import os
import shlex
from collections.abc import Iterator
from datetime import UTC, datetime

from brain._app import doctor
from brain._app.doctor import Finding
from brain._app.plugins import open_brain
from brain._app.setup import overview, wiring
from brain._senses import find, hosts, projects
from brain._senses.errors import BrainError
from brain._senses.hook import sessions
from brain._senses.hosts.reader import Reader
from brain._senses.secrets.mask import mask
from brain._senses.text import count

_AGAIN = "`brain setup`"


def examine(apart_from: str = "") -> Iterator[Finding]:
    """What is working on a machine that is set up. The brain `apart_from` has had its own examination."""
    if not projects.is_set_up():
        return
    listed, receipts = overview.listed(), wiring.receipts()
    roots = [each.brain for each in listed if each.state in ("own", "kept")]
    for host in dict.fromkeys([*receipts, *wiring.present()]):
        try:
            yield from _host(host, receipts.get(host), roots)
        except (BrainError, OSError) as error:
            yield Finding(host, False, str(error).partition("\n")[0], "Mend that file: the host skips it.")
    others = [root for root in (*roots, find.personal_brain()) if root != apart_from and find.is_brain(root)]
    yield from (problem for root in others for problem in _problems(root))
    unused = f", and {len(listed) - len(roots)} not in use" if len(listed) > len(roots) else ""
    yield Finding("projects", True, f"{count(len(roots), 'brain')}{unused}: `brain projects`")


def _host(host: str, receipt: wiring.Receipt | None, roots: list[str]) -> Iterator[Finding]:
    if (installer := wiring.installer_for(host, wiring.plan_for(wiring.Receipt()))) is None:
        return
    called = installer.installed()
    firings = [pair for root in roots for pair in sessions.firings(root, host).items()]
    last = datetime.fromtimestamp(max(when for _, when in firings), UTC) if firings else None
    if receipt and receipt.unfinished:
        yield Finding(host, False, "a setup was cut off", _AGAIN)
    elif not any(called.values()):
        yield Finding(host, False, "it is on this machine, and has no hooks for every project", _AGAIN)
    elif gone := [program for program in called.values() if program and not os.access(program, os.X_OK)]:
        yield Finding(host, False, f"the hooks call {gone[0]}, which is gone", _AGAIN)
    elif missing := [event for event, program in called.items() if not program]:
        yield Finding(host, False, f"no hook for {', '.join(missing)}", _AGAIN)
    elif not last and _has_run_since_setup(host):
        yield Finding(host, False, "it has run since the setup, and no hook has fired", installer.advice)
    else:
        yield Finding(host, True, "installed for every project", times={"last fired": last})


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
