"""Has one project's brain learn from its past transcripts.

As a program, it reads the project and the transcripts from stdin, apart by NULs. It prints a line with the
size of each piece that it has read, and last the list of problems, as JSON.
"""

import json
import math
import os
import sys
import warnings
from collections.abc import Callable

from brain._app.init import provide
from brain._app.intake import transcripts
from brain._app.intake.plugin import HostSettings
from brain._app.plugins import open_brain
from brain._app.tick import tick
from brain._core.brain import OpenBrain, recovering
from brain._senses.errors import BrainError
from brain._senses.secrets.mask import mask
from brain._senses.text import one_line


def learn(project: str, paths: list[str], advance: Callable[[int], object]) -> list[str]:
    """Read what is new in the transcripts and tick, with no judge. Returns what went wrong."""
    problems: list[str] = []
    read = 0

    def half(size: int) -> None:  # Reading counts for half of the work, and learning for the rest.
        nonlocal read
        read += size
        advance(size // 2)

    try:
        if not (root := provide(project)):
            return []
        with recovering(brain := open_brain(root)):
            for path in paths if brain.settings(HostSettings).transcripts else ():
                problems += _read(brain, path, half)
            errors = tick(brain, seconds=math.inf).errors
    except Exception as error:  # Whatever ails one project, the others go on.
        errors = [str(error) if isinstance(error, BrainError | OSError) else repr(error)]
    advance(read // 2)
    return problems + [one_line(mask(f"{project}: {error}"), 400) for error in errors]


def unreadable(path: str, error: OSError) -> str:
    return f"{mask(path)} was skipped: {error.strerror}."


def _read(brain: OpenBrain, path: str, advance: Callable[[int], object]) -> list[str]:
    try:
        left = os.path.getsize(path)
        while size := transcripts.follow(brain, [path]):
            advance(size)
            left -= size
        advance(max(left, 0))
    except OSError as error:
        if error.filename != path:
            raise
        return [unreadable(path, error)]
    return []


def _say(value: object) -> None:
    os.write(sys.stdout.fileno(), json.dumps(value).encode() + b"\n")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    _project, *_paths = map(os.fsdecode, sys.stdin.buffer.read().split(b"\0"))
    _say(learn(_project, _paths, _say))
