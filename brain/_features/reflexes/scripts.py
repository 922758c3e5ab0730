"""The scripts in `reflexes/`."""

import os
import re
import subprocess
import sys
from pathlib import Path

from msgspec import Struct

from brain._core.brain import OpenBrain
from brain._features.reflexes import block
from brain._senses import files
from brain._senses.clock import iso
from brain._senses.errors import BrainError, InputError
from brain._senses.text import one_line

FOLDER = "reflexes"


class Reflex(Struct, frozen=True):
    """A script in `reflexes/`, with its summary and thresholds."""

    name: str
    path: Path
    summary: str
    thresholds: list[block.Threshold]

    @property
    def values(self) -> dict[str, float]:
        return {each.name: each.value for each in self.thresholds}


class Reaction(Struct, frozen=True):
    """The exit status and output of a reflex that was run."""

    status: int
    output: str
    errors: str


def paths(brain: OpenBrain) -> dict[str, Path]:
    """The path of each reflex, by name."""
    listed = sorted(brain.root.glob(f"{FOLDER}/[!._]*"))
    found = (path for path in listed if not files.leads_outside(path, brain.root))
    return {path.stem: path for path in found if path.is_file() and path.suffix in ("", ".py", ".sh", ".js")}


def find(brain: OpenBrain, name: str) -> Path:
    known = paths(brain)
    for stem, path in known.items():
        if name.removeprefix("reflex:") in (stem, path.name):
            return path
    raise InputError(
        f"There is no reflex {name[:80]!r}. {brain.root / FOLDER} has {', '.join(known) or 'none'}."
    )


def read(path: Path) -> Reflex:
    """Read a reflex's summary and thresholds without running it. Raises BrainError if they do not parse."""
    try:
        script = path.read_text(encoding="utf-8-sig")
        summary = re.search(r'^(?:"""\s*+|# (?!BEGIN |-\*-))(\w[^"\n]*)', script[:2_000], re.MULTILINE)
        return Reflex(path.stem, path, one_line(summary[1]) if summary else "", block.thresholds(script))
    except UnicodeError:
        raise BrainError(f"{path}: it is not saved as UTF-8.") from None
    except ValueError as error:
        raise BrainError(f"{path}: {error}.") from None


def run(brain: OpenBrain, name: str, arguments: list[str]) -> Reaction:
    """Run the named reflex, and capture its output."""
    path = find(brain, name)
    # Isolated, or a neighbour called argparse.py would run without having been asked for.
    python = [sys.executable, "-I", "-X", "utf8"] if path.suffix == ".py" else []
    done = subprocess.run(
        [*python, str(path), *arguments],
        env=os.environ | {"BRAIN_ROOT": str(brain.root), "BRAIN_NOW": iso(brain.now())},
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    return Reaction(done.returncode, done.stdout, done.stderr)
