"""The project's new commits, as events."""

from datetime import datetime
from pathlib import Path

from msgspec import Struct

from brain._app.intake.transcripts import add_local_events
from brain._core.brain import OpenBrain, project_of
from brain._senses import files, find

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
_REF_FILES = ("HEAD", "logs/HEAD", "refs/heads", "packed-refs", "reftable/tables.list")


class Seen(Struct):
    stamp: str = ""
    tips: list[str] = []


def import_new_commits(brain: OpenBrain, since: datetime) -> None:
    """Add the commits made on local branches since the last call to the activity.

    The first call goes back to `since`.
    """
    project = project_of(brain.root)
    if project is None or (top := find.worktree_around(str(project))) is None:
        return
    seen, stamp = brain.local.read("commits", Seen), _stamp(Path(find.git_folder(top)))
    if stamp == seen.stamp:
        return
    from brain._store import git

    tips = _tips(project)
    if tips and tips != seen.tips:
        bound = ["--not", *seen.tips] if seen.tips else [f"--since={since.isoformat()}"]
        paths = [] if Path(top) == project else ["."]
        log = git.in_project(project, "log", *_LOG_OPTIONS, *tips, *bound, "--", *paths)
        add_local_events(brain, [_event(entry, project) for entry in reversed(log.split("\0")) if entry])
    brain.local.write("commits", Seen(stamp, tips or seen.tips))


def _tips(project: Path) -> list[str]:
    from brain._store import git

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
    signs = [*(folder / sign for sign in _REF_FILES), *folder.glob("worktrees/*/logs/HEAD")]
    return ",".join(map(files.stamp, signs))
