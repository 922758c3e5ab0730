"""Whether hooks may hear a brain. One that came inside somebody's repository waits to be adopted.

A repository can ship any file but `.git`. So the evidence is git's own, or lies in the user's config folder.
"""

import os

from brain._senses import files, find, quick_json

_FIRST_RELEASE_MARKER = b"*\n"  # What it wrote in `local/.gitignore`.


def is_heard(root: str) -> bool:
    """Whether the user made, named or adopted this brain. Git is asked only until the answer is yes."""
    if os.environ.get("BRAIN_ROOT") or not _needs_record(root):
        return True
    if _is_foreign(root):
        return False
    try:  # noqa: SIM105 (contextlib is slow to import)
        adopt(root)
    except OSError:
        pass  # The next hook asks git again.
    return True


def adopt(root: str) -> None:
    """Record that the user takes this brain for their own, on this machine."""
    if _needs_record(root):
        files.append_lines(os.path.realpath(record()), _entry(root) + b"\n")


def record() -> str:
    """The file that lists the adopted brains, one quoted path a line."""
    return os.path.join(find.config_folder(), "adopted")


def _needs_record(root: str) -> bool:
    """False for a `.brain` that was made or cloned as a repository, is in none, or is on record already."""
    is_own_repository = os.path.basename(root) == find.FOLDER and os.path.isdir(os.path.join(root, ".git"))
    if (is_own_repository and not os.path.islink(root)) or _project(root) is None:
        return False
    return _entry(root) not in files.read_bytes(record()).splitlines()


def _project(root: str) -> str | None:
    """The top of the nearest repository around the brain."""
    return find.worktree_around(os.path.realpath(os.path.dirname(root)))


def _place(root: str) -> tuple[str, str]:
    """The top of the repository around the brain, and the brain's path in it."""
    project = _project(root) or ""
    path = os.path.join(os.path.realpath(os.path.dirname(root)), os.path.basename(root))
    return project, os.path.relpath(path, project)


def _entry(root: str) -> bytes:
    """The brain's path in the main worktree, so that one adoption serves every worktree."""
    project, name = _place(root)
    main, last = os.path.split(os.path.realpath(find.git_folder(project)))
    return quick_json.dumps(os.path.join(main if last == ".git" else project, name)).encode()


def _is_foreign(root: str) -> bool:
    """Whether the project tracks the brain, with no sign that the user set it up with the first release."""
    project, name = _place(root)
    listed = _git(project, "ls-files", "-z", "--", f":(literal,icase){name.replace(os.sep, '/')}")
    if listed is None:
        return True
    if not (tracked := [path[len(name) + 1 :].lower() for path in listed.split("\0")[:-1]]):
        return False
    # The first release's `init` wrote this setting into the project. A clone never has it.
    was_set_up = bool(_git(project, "config", "--local", "merge.plainbrain.driver"))
    shipped_local = any(path.partition("/")[0] in ("", "local") for path in tracked)
    if shipped_local or files.read_bytes(os.path.join(root, "local", ".gitignore")) != _FIRST_RELEASE_MARKER:
        return not (was_set_up and name in (find.FOLDER, find.BRAINMD_FOLDER))
    writer = os.fsdecode(files.read_bytes(os.path.join(root, "local", "writer")).partition(b" ")[0])
    committed_own_log = any(path.endswith(f".{writer}.jsonl") for path in tracked if writer)
    return not (was_set_up or committed_own_log or _git(project, "remote") == "")


def _git(project: str, *arguments: str) -> str | None:
    try:
        return find.read_git(project, "--git-dir=.git", "--work-tree=.", *arguments, seconds=2)
    except OSError:
        return None
