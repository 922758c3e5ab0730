"""Turning any failure into a line or two and an exit status."""

import os
import sqlite3

from brain import BrainError, InputError
from cortex._output import complain


def explain(error: Exception, warned: list[str]) -> bool:
    """Print the error for a person. Returns whether it was bad usage, and not a failure."""
    if os.environ.get("BRAIN_DEBUG"):
        raise error
    if isinstance(error, UnicodeEncodeError):
        error = InputError("An argument is not UTF-8 text. Check the encoding of your terminal or script.")
    if str(error) in warned:
        complain("Nothing can be written to that file until then.")
    else:
        complain(_message(error))
    return isinstance(error, InputError)


def _message(error: Exception) -> str:
    if isinstance(error, BrainError):
        return str(error)
    if isinstance(error, FileNotFoundError) and _has_no_working_directory():
        return "The working directory no longer exists. Change to one that does."
    if isinstance(error, OSError):
        cause = ": ".join(str(part) for part in (error.strerror or error, error.filename) if part)
        return f"{cause}.\nWhat the brain held is safe. Mend that, and run the command again."
    if isinstance(error, sqlite3.OperationalError):
        return f"An index in local/ could not be used: {error}.\nCheck for free space, and try again."
    return f"Unexpected {error!r}.\nThis is a bug in plainbrain. BRAIN_DEBUG=1 shows where."


def _has_no_working_directory() -> bool:
    try:
        os.getcwd()
    except FileNotFoundError:
        return True
    return False
