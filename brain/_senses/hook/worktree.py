"""A fingerprint of a working tree's content, by which a check knows of an edit, whoever made it.

Staging and committing leave it as it is. Git is only asked to read.
"""

from __future__ import annotations

import os
from fnmatch import fnmatchcase
from hashlib import sha256

from brain._senses import find

# What tools leave behind. In a repository these count all the same once they are tracked.
_LITTER = (
    *(".*cache", "__pycache__", "*.pyc", "*.egg-info", ".coverage*", ".hypothesis", ".tox", ".nox", ".venv"),
    *("node_modules", ".nyc_output", ".turbo", ".gradle", "*.tsbuildinfo", "*.log", "*.swp", ".DS_Store"),
    *("settings.local.json", ".git", find.FOLDER),
)
_LARGEST_READ = 5_000_000  # Bytes. A larger file is known by its size and time.
_MOST_FILES = 20_000
_GIT_SECONDS = 4


def repository(folder: str) -> str | None:
    """The top of the git working tree that holds a folder. A home folder kept in git does not count."""
    top = find.worktree_around(find.real(folder))
    return None if top == find.home() else top


def is_litter(path: str) -> bool:
    """Whether a path lies in or is one of the caches and logs that tools leave behind."""
    return any(fnmatchcase(part, name) for part in path.split("/") for name in _LITTER)


def fingerprint(top: str) -> str:
    """A digest of the files under `top`, less brains and what git ignores."""
    try:
        found = _by_git(top) if os.path.exists(os.path.join(top, ".git")) else _by_time(top)
    except OSError:
        found = _by_time(top)
    names = (find.FOLDER, find.BRAINMD_FOLDER)
    brains = tuple(f"{name}/" for name in names if find.is_brain(os.path.join(top, name)))
    kept = sorted(
        item for item in found.items() if not item[0].startswith(brains) and f"/{find.FOLDER}/" not in item[0]
    )
    return sha256(ascii(kept).encode()).hexdigest()[:20]


def _by_git(top: str) -> dict[str, str]:
    """Each file's object id: the index's, or for a changed or new file the one that it would get."""
    found, submodules = {}, []
    for entry in _git(top, "ls-files", "-z", "--stage").split("\0")[:-1]:
        facts, _, path = entry.partition("\t")
        mode, found[path], _ = facts.split()
        if mode == "160000" and os.path.exists(os.path.join(top, path, ".git")):
            submodules.append(path)
    litter = [f"--exclude={name}" for name in _LITTER]
    changed = _git(top, "ls-files", "-z", "--modified", "--others", "--exclude-standard", *litter)
    to_read = []
    for path in changed.split("\0")[:-1]:
        found.pop(path, None)
        if os.path.islink(full := os.path.join(top, path)):
            found[path] = _git(top, "hash-object", "--stdin", given=os.readlink(full)).strip()
        elif os.path.isfile(full):
            found[path] = _stamp(full)
            if os.path.getsize(full) <= _LARGEST_READ and "\n" not in path:
                to_read.append(path)
    if 0 < len(to_read) <= _MOST_FILES:
        ids = _git(top, "hash-object", "--stdin-paths", given="".join(f"./{path}\n" for path in to_read))
        found.update(zip(to_read, ids.split(), strict=True))
    return found | {path: fingerprint(os.path.join(top, path)) for path in submodules}


def _by_time(top: str) -> dict[str, str]:
    found: dict[str, str] = {}
    for folder, folders, names in os.walk(top):
        folders[:] = sorted(name for name in folders if not is_litter(name))
        for path in (os.path.join(folder, name) for name in names if not is_litter(name)):
            found[os.path.relpath(path, top).replace(os.sep, "/")] = _stamp(path)
        if len(found) > _MOST_FILES:
            break
    return found


def _stamp(path: str) -> str:
    try:
        status = os.lstat(path)
    except OSError:
        return ""
    return f"{status.st_size} {status.st_mtime_ns}"


def _git(top: str, *arguments: str, given: str = "") -> str:
    return find.read_git(top, *arguments, seconds=_GIT_SECONDS, given=given)
