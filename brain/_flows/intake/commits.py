"""The project's new commits, as events."""

from datetime import datetime
from pathlib import Path

from msgspec import Struct

from brain._flows.intake.transcripts import take_in
from brain._flows.opening import project_of
from brain._senses import find
from brain._store import database, git
from brain._store.mind import Mind

_MOST_AT_ONCE = 500
_LOG_OPTIONS = (
    "-z",
    "--format=%H%n%cI%n%B",
    "--encoding=UTF-8",
    "--no-merges",
    "--no-show-signature",
    "--ignore-missing",
    f"-{_MOST_AT_ONCE}",
)
# Between them, these change with any commit, in any worktree and either way of storing refs.
_SIGNS = ("HEAD", "logs/HEAD", "refs/heads", "packed-refs", "reftable/tables.list")


class Seen(Struct):
    stamp: str = ""
    tips: list[str] = []


def pick_up(mind: Mind, since: datetime) -> None:
    """Every commit on a local branch since the last look. The first look goes back to `since`."""
    project = project_of(mind.root)
    if project is None or (top := _top_of(project)) is None:
        return
    seen, stamp = mind.local.read("commits", Seen), _stamp(Path(find.git_folder(str(top))))
    if stamp == seen.stamp:
        return
    tips = _tips(project)
    if tips and tips != seen.tips:
        bound = ["--not", *seen.tips] if seen.tips else [f"--since={since.isoformat()}"]
        paths = [] if top == project else ["."]
        log = git.in_project(project, "log", *_LOG_OPTIONS, *tips, *bound, "--", *paths)
        take_in(mind, [_event(entry, project) for entry in reversed(log.split("\0")) if entry])
    mind.local.write("commits", Seen(stamp, tips or seen.tips))


def _top_of(project: Path) -> Path | None:
    return next((folder for folder in (project, *project.parents) if (folder / ".git").exists()), None)


def _tips(project: Path) -> list[str]:
    if not git.available():
        return []
    listed = git.ask_project(project, "rev-list", "--no-walk", "--ignore-missing", "--branches", "HEAD")
    return (listed or "").split()[:_MOST_AT_ONCE]


def _event(entry: str, project: Path) -> dict[str, str]:
    sha, when, message = entry.split("\n", 2)
    return {
        "id": sha,
        "ts": when,
        "kind": "commit",
        "text": message.strip(),
        "cwd": str(project),
        "source": "git",
    }


def _stamp(folder: Path) -> str:
    signs = [*(folder / sign for sign in _SIGNS), *folder.glob("worktrees/*/logs/HEAD")]
    return ",".join(map(database.stamp, signs))
