"""The scripts in `reflexes/`."""

import os
import re
import subprocess
import sys
from pathlib import Path

from msgspec import Struct

from brain._concepts.reflexes import block
from brain._senses import files
from brain._senses.clock import iso
from brain._senses.errors import BrainError, InputError
from brain._senses.text import one_line
from brain._store.mind import Mind

FOLDER = "reflexes"


class Reflex(Struct, frozen=True):
    name: str
    path: Path
    summary: str
    thresholds: list[block.Threshold]

    @property
    def values(self) -> dict[str, float]:
        return {each.name: each.value for each in self.thresholds}


class Reaction(Struct, frozen=True):
    """What a reflex answered."""

    status: int
    output: str
    errors: str


def paths(mind: Mind) -> dict[str, Path]:
    listed = sorted(mind.root.glob(f"{FOLDER}/[!._]*"))
    found = (path for path in listed if not files.leads_outside(path, mind.root))
    return {path.stem: path for path in found if path.is_file() and path.suffix in ("", ".py", ".sh", ".js")}


def find(mind: Mind, name: str) -> Path:
    known = paths(mind)
    for stem, path in known.items():
        if name.removeprefix("reflex:") in (stem, path.name):
            return path
    raise InputError(
        f"There is no reflex {name[:80]!r}. {mind.root / FOLDER} has {', '.join(known) or 'none'}."
    )


def read(path: Path) -> Reflex:
    try:
        script = path.read_text(encoding="utf-8-sig")
        summary = re.search(r'^(?:"""\s*+|# (?!BEGIN |-\*-))(\w[^"\n]*)', script[:2_000], re.MULTILINE)
        return Reflex(path.stem, path, one_line(summary[1]) if summary else "", block.thresholds(script))
    except UnicodeError:
        raise BrainError(f"{path}: it is not saved as UTF-8.") from None
    except ValueError as error:
        raise BrainError(f"{path}: {error}.") from None


def run(mind: Mind, name: str, arguments: list[str]) -> Reaction:
    path = find(mind, name)
    # Isolated, or a neighbour called argparse.py would run without having been asked for.
    python = [sys.executable, "-I", "-X", "utf8"] if path.suffix == ".py" else []
    done = subprocess.run(
        [*python, str(path), *arguments],
        env=os.environ | {"BRAIN_ROOT": str(mind.root), "BRAIN_NOW": iso(mind.now())},
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    return Reaction(done.returncode, done.stdout, done.stderr)
