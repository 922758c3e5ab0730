"""The machine's part of `doctor`: each host's user settings, and the other projects' brains."""

import shlex
from collections.abc import Iterator

from brain._app.doctor import Finding, hooks, one_brain
from brain._app.plugins import open_brain
from brain._app.setup import overview, wiring
from brain._senses import find, hosts, projects
from brain._senses.errors import BrainError
from brain._senses.secrets.mask import mask
from brain._senses.text import count


def examine(apart_from: str = "") -> Iterator[Finding]:
    """What is working on a machine that is set up. The brain `apart_from` has had its own examination."""
    if not projects.is_set_up():
        return
    listed, receipts = overview.listed(), wiring.receipts()
    roots = [each.brain for each in listed if each.state in ("own", "kept")]
    for host in dict.fromkeys([*receipts, *wiring.present()]):
        if config := hosts.config(host):
            yield hooks.of_user(host, config, receipts.get(host), roots)
    others = [root for root in (*roots, find.personal_brain()) if root != apart_from and find.is_brain(root)]
    yield from (problem for root in others for problem in _problems(root))
    unused = f", and {len(listed) - len(roots)} not in use" if len(listed) > len(roots) else ""
    yield Finding("projects", True, f"{count(len(roots), 'brain')}{unused}: `brain projects`")


def _problems(root: str) -> Iterator[Finding]:
    try:
        problems = [each.text for each in one_brain.examine_briefly(open_brain(root)) if not each.ok]
    except (BrainError, OSError) as error:
        problems = [str(error).partition("\n")[0]]
    if problems:
        name = mask(projects.project_of(root) or "your personal brain")
        yield Finding(
            "projects", False, f"{name}: {problems[0]}", f"`brain --brain {shlex.quote(root)} doctor`"
        )
