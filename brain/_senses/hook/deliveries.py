"""Which lessons each session has been given, and when. Receipts count from these marks."""

from __future__ import annotations

import json
import os
import zlib

from brain._senses import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container, Iterable
    from datetime import datetime
    from typing import Any

FOLDER = os.path.join("local", "told")
_BRIEFINGS = os.path.join("local", "briefings")


def mark(
    root: str,
    lessons: Iterable[str],
    now: datetime,
    session: str | None = None,
    agent: str | None = None,
    call: str | None = None,
    how: str = "told",
) -> list[str]:
    """Notes that lessons were given, and returns those that had not been given in this way before.

    Without a session, as when a briefing is printed, they are noted again each hour that it is printed.
    `call` is the id of the call that a reminder came with: the agent reads it too late for that one.
    """
    hour = "" if session else now.isoformat().partition(":")[0]
    given = {
        entry["lesson"]
        for entry in marks(root, session)
        if (entry["agent"], entry["how"]) == (agent, how) and entry["ts"].startswith(hour)
    }
    new = [lesson for lesson in dict.fromkeys(lessons) if lesson not in given]
    if new:
        shared = {"ts": now.isoformat(), "agent": agent, "call": call, "how": how}
        lines = "".join(f"\n{json.dumps({'lesson': lesson, **shared})}" for lesson in new)
        try:
            os.makedirs(os.path.join(root, FOLDER), exist_ok=True)
            with open(_path(root, session), "a", encoding="utf-8") as file:
                file.write(lines)
        except OSError:
            pass  # A brain that cannot be written to still gives its advice.
    return new


def marks(root: str, session: str | None) -> list[dict[str, Any]]:
    """The records of lessons given to a session, or with None of those given to every session."""
    return _read(_path(root, session))


def note_briefing(root: str, text: str) -> None:
    """Record the size of a briefing that an agent was given."""
    try:
        if text:
            files.append_lines(os.path.join(root, _BRIEFINGS), b"%d\n" % len(text))
    except OSError:
        return  # A brain that cannot be written to still briefs.


def briefings(root: str) -> list[int]:
    """The characters of each briefing that was given from this working copy, the latest last."""
    sizes = files.read_bytes(os.path.join(root, _BRIEFINGS)).split()
    return [int(size) for size in sizes if size.isdigit()]


def forget(root: str, before: datetime, active: Container[str]) -> None:
    """Delete the marks of sessions with none since `before`, and shared marks that are as old or finished."""
    shared = marks(root, None)
    kept = [entry for entry in shared if entry["lesson"] in active and entry["ts"] >= before.isoformat()]
    if len(kept) < len(shared):
        files.replace(_path(root, None), "".join(f"\n{json.dumps(entry)}" for entry in kept).encode())
    folder = os.path.join(root, FOLDER)
    for name in os.listdir(folder) if os.path.isdir(folder) else ():
        path = os.path.join(folder, name)
        if path != _path(root, None) and all(entry["ts"] < before.isoformat() for entry in _read(path)):
            os.unlink(path)


def _read(path: str) -> list[dict[str, Any]]:
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            # Each write starts a new line, so a torn one spoils only itself.
            return [json.loads(line) for line in file if line.rstrip().endswith('"}')]
    except (OSError, ValueError):
        return []


def _path(root: str, session: str | None) -> str:
    name = f"{zlib.crc32(session.encode(errors='replace')):08x}" if session else "everyone"
    return os.path.join(root, FOLDER, f"{name}.jsonl")
