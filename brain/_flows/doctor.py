"""Whether the brain is working, and the cure for each thing that is not."""

import os
import shlex
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from importlib.util import find_spec

from msgspec import Struct

from brain._flows import install
from brain._flows.history import committing, syncing
from brain._flows.tick import LastTick
from brain._judge.ledger import ledger
from brain._senses import adoption, clock, hosts, sessions
from brain._senses.errors import BrainError
from brain._senses.text import count, one_line
from brain._store import git
from brain._store.mind import Mind
from brain._store.settings import StoreSettings
from brain._store.verify import verify

_EXTRAS = {"semantic": "onnxruntime", "llm": "openai", "mcp": "mcp"}
_LATELY = timedelta(days=1)


class Finding(Struct, frozen=True):
    """One thing that was looked at. Each problem comes with its cure."""

    subject: str
    ok: bool
    text: str
    cure: str = ""
    times: dict[str, datetime | None] = {}  # When each of these last happened.


def examine(mind: Mind) -> list[Finding]:
    checks: dict[str, Callable[[Mind], Iterator[Finding]]] = {
        "brain": _brain,
        "git": _git,
        "hooks": _hooks,
        "errors": _errors,
        "tick": _tick,
        "judge": _judge,
        "extras": _extras,
    }
    findings = []
    for subject, check in checks.items():
        try:
            for finding in check(mind):
                findings.append(finding)
        except (BrainError, OSError) as error:
            cause, _, cure = str(error).partition("\n")
            findings.append(_problem(subject, cause, cure or "Mend that, and run `brain doctor` again."))
    return findings


def _brain(mind: Mind) -> Iterator[Finding]:
    mind.settings(StoreSettings)  # Reading one section checks the whole file.
    if mind.store.read_only:
        yield _problem("brain", f"{mind.root} cannot be written, so nothing is learned", "Make it writable.")
    if problems := verify(mind.store).problems:
        yield _problem("brain", one_line(str(problems[0])), "`brain verify` lists all that is wrong.")
    else:
        yield Finding("brain", True, f"{mind.root} is sound")
    if not adoption.is_heard(str(mind.root)):
        text = "it came inside a repository and is not adopted, so no hook hears it"
        yield _problem("brain", text, "Read `brain context`. If you would say the same, run `brain init`.")
    if os.name == "posix" and (local := mind.root / "local").exists() and local.stat().st_mode & 0o077:
        yield _problem("brain", f"other users can enter {local}", "Make it yours alone: chmod 700.")


def _git(mind: Mind) -> Iterator[Finding]:
    if not git.available():
        yield _problem("git", "not found, so there is no history, no sync and no commits", "Install git.")
    elif (version := git.version()) < git.OLDEST:
        found, oldest = (".".join(map(str, each)) for each in (version, git.OLDEST))
        yield _problem("git", f"version {found} is too old", f"Install git {oldest} or later.")
    elif git.is_repository(mind.root):
        yield from _repository(mind)


def _repository(mind: Mind) -> Iterator[Finding]:
    root = mind.root
    if git.is_locked(root) or git.is_midway(root):
        with mind.store.locked():  # Our own commits hold this lock, so they are not taken for trouble.
            if not (mind.dry or git.is_locked(root)):
                committing.finish_merge(mind)
            syncing.refuse_while_git_is_busy(root)
    if not (root / ".gitattributes").exists():
        yield _problem("git", "the brain is not fully set up: .gitattributes is missing", "`brain init`.")
    in_project = git.ask_project(root.parent, "ls-files", "--", f":(literal){root.name}")
    if in_project and in_project != root.name:  # A submodule is listed by its name alone.
        cure = f"Read what `git ls-files {root.name}` lists in the project, and untrack it there."
        yield _problem("git", "the project tracks files in the brain, so its pulls can change them", cure)
    if ignored := committing.ignored_state(mind):
        cure = f"`git -C {shlex.quote(str(root))} check-ignore -v {ignored[0]}` shows the rule to change."
        yield _problem("git", f"{_some(ignored)} is ignored, so no commit or sync carries it", cure)
    if strays := committing.left_out(mind):
        yield Finding("git", True, f"not a kind of file that the brain commits: {_some(strays)}")


def _some(names: list[str]) -> str:
    return one_line(names[0]) + (f" (and {len(names) - 1} more)" if names[1:] else "")


def _hooks(mind: Mind) -> Iterator[Finding]:
    findings = [Finding(host, *health) for host in hosts.NAMES if (health := install.health(mind, host))]
    cure = f"`brain install HOST`, for one of {', '.join(install.TARGETS)}."
    yield from findings or [Finding("hooks", True, f"none installed. To add them: {cure}")]


def _errors(mind: Mind) -> Iterator[Finding]:
    since = clock.iso(mind.now() - _LATELY)
    if recent := [line for line in sessions.errors(str(mind.root)) if line >= since]:
        text = (
            f"{count(len(recent), 'hook error')} in the last day. The latest: {recent[-1].partition(' ')[2]}"
        )
        yield _problem("errors", text, f"Mend the cause, then delete {mind.root / sessions.ERROR_LOG}.")
    else:
        yield Finding("errors", True, "no hook errors in the last day")


def _tick(mind: Mind) -> Iterator[Finding]:
    last = mind.local.read("tick", LastTick)
    at = clock.parse(last.at, "The last tick") if last.at else None
    waiting = mind.activity.select(since=at + _LATELY if at else None, until=mind.now() - _LATELY, last=1)
    if last.errors:
        yield Finding(
            "tick", False, one_line(last.errors[0]), "Mend that, and run `brain tick`.", {"last": at}
        )
    elif waiting:
        cure = "`brain tick` now, and `brain install cron` to keep it going."
        yield Finding("tick", False, "activity has waited over a day", cure, {"last": at})
    else:
        yield Finding("tick", True, "up to date" if at else "nothing has waited for one", times={"last": at})


def _judge(mind: Mind) -> Iterator[Finding]:
    for pause in ledger(mind).pauses.values():
        cure = "Mend that, or change `judge` in your own config. Until then the rules answer."
        yield _problem("judge", f"{pause.judge} is paused: {pause.reason}", cure)


def _extras(mind: Mind) -> Iterator[Finding]:
    present = [extra for extra, module in _EXTRAS.items() if find_spec(module)]
    yield Finding(
        "extras", True, ", ".join(f"{extra} {'yes' if extra in present else 'no'}" for extra in _EXTRAS)
    )


def _problem(subject: str, text: str, cure: str) -> Finding:
    return Finding(subject, False, text, cure)
