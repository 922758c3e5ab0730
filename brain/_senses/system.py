"""One name for each operating system, and whether a lesson holds on one."""

import sys

_NAMES = {"darwin": "macos", "win32": "windows", "cygwin": "windows", "nt": "windows"}


def this_system() -> str:
    return system_name(sys.platform)


def system_name(name: str) -> str:
    return _NAMES.get(name.lower(), name.lower())


def holds(scope: list[str] | tuple[str, ...], here: str | None) -> bool:
    """Unknown, on either side, matches anything."""
    return not scope or not here or here in scope
