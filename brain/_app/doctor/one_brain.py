"""Whether the brain is working, and the cure for each thing that is not."""

import os
import shlex
import warnings
from collections.abc import Callable, Iterator
from datetime import timedelta
from importlib.util import find_spec

from brain._app import export, install
from brain._app.checks import in_force
from brain._app.doctor import Finding, hooks
from brain._app.history import commits, sync
from brain._app.tick import LastTick
from brain._core.brain import OpenBrain
from brain._core.settings import StoreSettings
from brain._features.guidelines.checks import problem
from brain._features.guidelines.model import in_state
from brain._judge.choice import configured_judges
from brain._judge.usage import ledger
from brain._senses import adoption, clock, consent, hosts, projects
from brain._senses.errors import BrainError
from brain._senses.hook import sessions
from brain._senses.hook.prevention import turned_off
from brain._senses.hosts.hooks import BEFORE, STOP
from brain._senses.text import count, one_line
from brain._store import git
from brain._store.verify import verify

_EXTRAS = {"semantic": "onnxruntime", "llm": "openai", "mcp": "mcp"}
_LATELY = timedelta(days=1)


def examine(brain: OpenBrain) -> list[Finding]:
    """Run every health check. One that raises an expected error becomes a finding."""
    checks: dict[str, Callable[[OpenBrain], Iterator[Finding]]] = {
        "brain": _brain,
        "git": _git,
        "hooks": _hooks,
        "checks": _checks,
        "repairs": _repairs,
        "export": _export,
        "errors": _errors,
        "tick": _tick,
        "judge": _judge,
        "extras": _extras,
    }
    findings = []
    for subject, check in checks.items():
        try:
            for finding in check(brain):
                findings.append(finding)
        except (BrainError, OSError) as error:
            cause, _, cure = str(error).partition("\n")
            findings.append(_problem(subject, cause, cure or "Mend that, and run `brain doctor` again."))
    return findings


def examine_briefly(brain: OpenBrain) -> list[Finding]:
    """The checks that are cheap enough to make of every brain on the machine."""
    brain.settings(StoreSettings)
    return [*_errors(brain), *_tick(brain, overdue=False)]


def _brain(brain: OpenBrain) -> Iterator[Finding]:
    brain.settings(StoreSettings)  # Reading one section checks the whole file.
    if brain.store.read_only:
        yield _problem("brain", f"{brain.root} cannot be written, so nothing is learned", "Make it writable.")
    if problems := verify(brain.store).problems:
        yield _problem("brain", one_line(str(problems[0])), "`brain verify` lists all that is wrong.")
    else:
        yield Finding("brain", True, f"{brain.root} is sound")
    if not adoption.is_heard(str(brain.root)):
        text = "it came inside a repository and is not adopted, so no hook hears it"
        yield _problem("brain", text, "Read `brain context`. If you would say the same, run `brain init`.")
    if os.name == "posix" and (local := brain.root / "local").exists() and local.stat().st_mode & 0o077:
        yield _problem("brain", f"other users can enter {local}", "Make it yours alone: chmod 700.")


def _git(brain: OpenBrain) -> Iterator[Finding]:
    if not git.available():
        yield _problem("git", "not found, so there is no history, no sync and no commits", "Install git.")
    elif (version := git.version()) < git.OLDEST:
        found, oldest = (".".join(map(str, each)) for each in (version, git.OLDEST))
        yield _problem("git", f"version {found} is too old", f"Install git {oldest} or later.")
    elif git.is_repository(brain.root):
        yield from _repository(brain)
    elif git.ask_project(brain.root.parent, "check-ignore", "--", brain.root.name):
        cure = f"`git init {shlex.quote(str(brain.root))}`, then `brain init`."
        yield _problem(
            "git", "it has no repository and the project ignores it, so nothing is committed", cure
        )


def _repository(brain: OpenBrain) -> Iterator[Finding]:
    root = brain.root
    if git.is_locked(root) or git.operation_in_progress(root):
        with brain.store.locked():  # Our own commits hold this lock, so they are not taken for trouble.
            if not (brain.dry or git.is_locked(root)):
                commits.finish_merge(brain)
            sync.refuse_while_git_is_busy(root)
    if git.current_branch(root) is None:
        cure = f"`git -C {shlex.quote(str(root))} switch -c rescued`, then merge that into your branch."
        yield _problem("git", "no branch is checked out, so the next checkout loses what is learned", cure)
    if not (root / ".gitattributes").exists():
        yield _problem("git", "the brain is not fully set up: .gitattributes is missing", "`brain init`.")
    in_project = git.ask_project(root.parent, "ls-files", "--", f":(literal){root.name}")
    if in_project and in_project != root.name:  # A submodule is listed by its name alone.
        cure = f"Read what `git ls-files {root.name}` lists in the project, and untrack it there."
        yield _problem("git", "the project tracks files in the brain, so its pulls can change them", cure)
    if ignored := commits.ignored_state(brain):
        cure = f"`git -C {shlex.quote(str(root))} check-ignore -v {ignored[0]}` shows the rule to change."
        yield _problem("git", f"{_some(ignored)} is ignored, so no commit or sync carries it", cure)
    if strays := commits.left_out(brain):
        yield Finding("git", True, f"not a kind of file that the brain commits: {_some(strays)}")


def _some(names: list[str]) -> str:
    return one_line(names[0]) + (f" (and {len(names) - 1} more)" if names[1:] else "")


def _hooks(brain: OpenBrain) -> Iterator[Finding]:
    # After `setup`, the user's own hooks are examined once, for the whole machine.
    is_served = projects.is_set_up() and projects.project_of(str(brain.root)) is not None
    names = [host for host in hosts.NAMES if not is_served or host in install.receipts(brain)]
    findings = [finding for host in names if (finding := hooks.of_brain(brain, host))]
    cure = f"`brain setup`, or `brain install HOST` for one of {', '.join(install.TARGETS)}."
    yield from findings
    if not (findings or projects.is_set_up()):
        yield Finding("hooks", True, f"none installed. To add them: {cure}")


def _checks(brain: OpenBrain) -> Iterator[Finding]:
    with warnings.catch_warnings(action="ignore"):  # Damage to the log is a finding of its own.
        active = in_state(brain, "active")
    for guideline in active:
        if guideline.check and (cause := problem(guideline.check)):
            yield _problem("checks", f"the check of guideline {guideline.id} cannot act", cause)
    if not (checks := in_force(brain)):
        return
    names, text = sessions.hooked_hosts(str(brain.root)), f"{count(len(checks), 'check')} in force"
    for name, hook in ((name, hosts.hook_type(name)) for name in names):
        if not hook.can_refuse(BEFORE):
            text += f". {name} cannot refuse: there the guidelines are only said"
        elif not hook.can_refuse(STOP) and any(each["at_finish"] for each in checks):
            text += f". {name} cannot send the agent back: there --at-finish is only said"
    if not names:
        text += ", but only a host with hooks installed can refuse"
    yield Finding("checks", True, text)


def _repairs(brain: OpenBrain) -> Iterator[Finding]:
    consent.read()  # The hook takes a file that it cannot read for a no, and says nothing.
    if off := turned_off(str(brain.root)):
        text = f"{' and '.join(off)} repairs did not help. To try them again: brain install HOST --repair"
        yield Finding("repairs", True, text)


def _export(brain: OpenBrain) -> Iterator[Finding]:
    for path in export.outdated(brain):
        text = f"{path} still gives agents a guideline that you have changed or retired"
        yield _problem("export", text, f"`brain export {shlex.quote(path)}`.")


def _errors(brain: OpenBrain) -> Iterator[Finding]:
    since = clock.iso(brain.now() - _LATELY)
    if recent := [line for line in sessions.errors(str(brain.root)) if line >= since]:
        text = (
            f"{count(len(recent), 'hook error')} in the last day. The latest: {recent[-1].partition(' ')[2]}"
        )
        yield _problem("errors", text, f"Mend the cause, then delete {brain.root / sessions.ERROR_LOG}.")
    else:
        yield Finding("errors", True, "no hook errors in the last day")


def _tick(brain: OpenBrain, overdue: bool = True) -> Iterator[Finding]:
    last = brain.local.read("tick", LastTick)
    at = clock.parse(last.at, "The last tick") if last.at else None
    waiting = brain.activity.select(since=at + _LATELY if at else None, until=brain.now() - _LATELY, last=1)
    if last.errors:
        yield Finding(
            "tick", False, one_line(last.errors[0]), "Mend that, and run `brain tick`.", {"last": at}
        )
    elif waiting and overdue:
        cure = "`brain tick` now, and `brain install cron` to keep it going."
        yield Finding("tick", False, "activity has waited over a day", cure, {"last": at})
    else:
        yield Finding("tick", True, "up to date" if at else "nothing has waited for one", times={"last": at})


def _judge(brain: OpenBrain) -> Iterator[Finding]:
    configured_judges()  # Raises if the user's own config cannot be read.
    for pause in ledger(brain).pauses.values():
        cure = "Mend that, or change `judge` in your own config. Until then the rules answer."
        yield _problem("judge", f"{pause.judge} is paused: {pause.reason}", cure)


def _extras(brain: OpenBrain) -> Iterator[Finding]:
    present = [extra for extra, module in _EXTRAS.items() if find_spec(module)]
    yield Finding(
        "extras", True, ", ".join(f"{extra} {'yes' if extra in present else 'no'}" for extra in _EXTRAS)
    )


def _problem(subject: str, text: str, cure: str) -> Finding:
    return Finding(subject, False, text, cure)
