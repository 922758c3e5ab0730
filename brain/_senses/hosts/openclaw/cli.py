"""Runs the `openclaw` program. Its database of sessions also holds keys, so we never open that."""

from __future__ import annotations

import json
import os
import subprocess
import tempfile
from time import monotonic

from brain._senses.errors import BrainError
from brain._senses.hosts.fields import number, parsed, parts, text
from brain._senses.process import runnable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from brain._senses.hosts.fields import Record

_EXPORTS_AT_ONCE = 20  # All are held in memory.


def run(*arguments: str, stdin: str = "") -> str:
    name = " ".join(("openclaw", *arguments[:2]))
    try:
        done = subprocess.run(
            runnable(["openclaw", *arguments]),
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            timeout=120,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise BrainError(f"`{name}` could not be run: {error}") from error
    if done.returncode:
        cause = (done.stderr.strip() or done.stdout.strip()).partition("\n")[0]
        raise BrainError(f"`{name}` failed: {cause}")
    return done.stdout


def ask(*arguments: str) -> Any:
    try:
        return json.loads(run(*arguments, "--json"))
    except ValueError as error:
        raise BrainError(f"`openclaw {arguments[0]}` did not answer in JSON: {error}") from error


def exported_sessions(agent: str, seen: dict[str, int], seconds: float) -> list[Record]:
    """The sessions that changed since `seen`, which is updated. No export is begun after `seconds`."""
    deadline = monotonic() + seconds
    listed = parts(ask("sessions", "--agent", agent), "sessions")
    updated = {text(session, "key"): number(session, "updatedAt") or 0 for session in listed}
    for gone in seen.keys() - updated.keys():
        del seen[gone]
    documents, errors = [], []
    for key in [key for key in updated if seen.get(key) != updated[key]][:_EXPORTS_AT_ONCE]:
        if monotonic() > deadline:
            break  # The next run takes the rest.
        try:
            documents.append(_export(agent, key))
        except BrainError as error:  # A session without a transcript must not hold up the others.
            errors.append(error)
        else:
            seen[key] = updated[key]
    if errors and not documents and not seen:
        raise errors[0]
    return documents


def _export(agent: str, key: str) -> Record:
    # Not in the workspace: an export is unmasked, and there it would hide the workspace's own path.
    with tempfile.TemporaryDirectory() as folder:
        export = ask(
            "sessions", "export-trajectory", "--agent", agent, "--session-key", key, "--workspace", folder
        )
        with open(os.path.join(text(export, "outputDir"), "session-branch.json"), "rb") as file:
            return parsed(file.read())
