"""Turning any failure into a line or two and an exit status."""

import os
import sqlite3

from brain import Brain, BrainError, InputError
from brain._store import database
from cortex._command import FAILED, USAGE, complain


def explain(error: Exception, brain: Brain | None, warned: list[str]) -> int:
    if os.environ.get("BRAIN_DEBUG"):
        raise error
    message = (
        "Nothing can be written to that file until then." if str(error) in warned else _message(error, brain)
    )
    complain(message)
    return USAGE if isinstance(error, InputError) else FAILED


def _message(error: Exception, brain: Brain | None) -> str:
    if isinstance(error, BrainError):
        return str(error)
    if brain and database.is_damage(error):
        for path in brain.path.glob("local/*.sqlite"):
            database.discard(path)
        return "An index in local/ was damaged and will be rebuilt. Nothing is lost: run the command again."
    if isinstance(error, OSError):
        cause = f"{error.strerror or error}{f': {error.filename}' if error.filename else ''}"
        return f"{cause}.\nWhat the brain held is safe. Mend that, and run the command again."
    if isinstance(error, sqlite3.OperationalError):
        return f"An index in local/ could not be used: {error}.\nCheck for free space, and try again."
    return f"Unexpected {error!r}.\nThis is a bug in plainbrain. BRAIN_DEBUG=1 shows where."
