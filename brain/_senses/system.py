"""Operating systems: their names, how they compare paths, and whether a lesson holds on one."""

import os
import sys

_NAMES = {"darwin": "macos", "win32": "windows", "cygwin": "windows", "nt": "windows"}


def this_system() -> str:
    return system_name(sys.platform)


def system_name(name: str) -> str:
    return _NAMES.get(name.lower(), name.lower())


def path_key(path: str) -> str:
    """`path` in a form for comparing. Windows and macOS ignore case, and macOS how an accent is composed."""
    if this_system() != "macos":
        return os.path.normcase(path)
    from unicodedata import normalize

    return normalize("NFC", path).lower()


def is_within(folder: str, project: str) -> bool:
    """Whether `folder` is `project` or lies below it."""
    return bool(folder) and path_key(os.path.join(folder, "")).startswith(path_key(os.path.join(project, "")))


def in_scope(scope: list[str] | tuple[str, ...], here: str | None) -> bool:
    """Whether `here` is one of the systems or shells in `scope`.

    Unknown, on either side, matches anything.
    """
    return not scope or not here or here in scope
