"""The project's new commits, as events."""

from datetime import datetime
from pathlib import Path

from msgspec import Struct

from brain._flows.intake.transcripts import take_in
from brain._flows.opening import project_of
from brain._senses import find
from brain._store import database
from brain._store.mind import Mind

_MOST_AT_ONCE = 500
# Between them, these change with any commit, in any worktree and either way of storing refs.
_SIGNS = ("HEAD", "logs/HEAD", "refs/heads", "packed-refs", "reftable/tables.list")


class Seen(Struct):
    stamp: str = ""
    tips: list[str] = []


def pick_up(mind: Mind, since: datetime) -> None:
    """Every commit on a local branch since the last look. The first look goes back to `since`."""
    project = project_of(mind.root)
    top = (
        next((folder for folder in (project, *project.parents) if (folder / ".git").exists()), None)
        if project
        else None
    )
    if project is None or top is None:
        return
    seen, stamp = mind.local.read("commits", Seen), _stamp(Path(find.git_folder(str(top))))
    if stamp == seen.stamp:
        return
    from brain._store import git

    listed = (
        git.ask(project, "rev-list", "--no-walk", "--ignore-missing", "--branches", "HEAD")
        if git.available()
        else None
    )
    tips = (listed or "").split()[:_MOST_AT_ONCE]
    if tips and tips != seen.tips:
        bound = ["--not", *seen.tips] if seen.tips else [f"--since={since.isoformat()}"]
        options = [
            "--no-merges",
            "--no-show-signature",
            "--ignore-missing",
            "--encoding=UTF-8",
            f"-{_MOST_AT_ONCE}",
        ]
        paths = [] if top == project else ["."]
        log = git.run(project, "log", "-z", "--format=%H%n%cI%n%B", *options, *tips, *bound, "--", *paths)
        take_in(mind, [_event(entry, project) for entry in reversed(log.split("\0")) if entry])
    mind.local.write("commits", Seen(stamp, tips or seen.tips))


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
