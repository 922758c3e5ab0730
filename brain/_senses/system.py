"""One name for each operating system."""

import sys

_NAMES = {"darwin": "macos", "win32": "windows", "cygwin": "windows", "nt": "windows"}


def this_system() -> str:
    return system_name(sys.platform)


def system_name(name: str) -> str:
    return _NAMES.get(name.lower(), name.lower())
