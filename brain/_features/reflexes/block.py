"""Reading and patching a script's block of thresholds, as text. The script is never run for this."""

import re
from collections.abc import Iterator, Mapping

from msgspec import Struct

BEGIN, END = "# BEGIN THRESHOLDS", "# END THRESHOLDS"
_MARKERS = ("<<<<<<<", "|||||||", "=======", ">>>>>>>")
_NUMBER = r"[-+]?(?:\d{1,15}(?:\.\d{0,15})?|\.\d{1,15})"
_LINE = (
    rf"\s*+(?P<name>\w++) *+= *+(?P<value>{_NUMBER})\s*+"
    rf"# *+\[ *+(?P<low>{_NUMBER}), *+(?P<high>{_NUMBER}) *+\]"
    rf"(?: *+step (?P<step>{_NUMBER}):?(?!\S)|(?! *+step\b))(?P<about>.*)"
)


class Threshold(Struct, frozen=True):
    """One tunable number of a script, with its bounds and step."""

    name: str
    value: float
    low: float
    high: float
    step: float  # What "too noisy" adds to it.
    about: str

    def stepped(self, direction: int) -> float:
        """The value one step on, within the bounds. One that a person put outside them is not pulled back."""
        moved = round(self.value + direction * self.step, 10)
        return min(max(moved, min(self.low, self.value)), max(self.high, self.value))


def thresholds(script: str) -> list[Threshold]:
    """Parse the thresholds in a script's block. Raises ValueError, with the line and the cause."""
    return [
        Threshold(
            found["name"],
            float(found["value"]),
            float(found["low"]),
            float(found["high"]),
            float(found["step"] or 0),
            found["about"].strip(),
        )
        for _, found in _entries(script.split("\n"))
    ]


def patched(script: str, values: Mapping[str, float]) -> str:
    """The script with these values written into its block."""
    lines = script.split("\n")
    for index, found in list(_entries(lines)):
        if (value := values.get(found["name"])) is not None and value != float(found["value"]):
            start, end = found.span("value")
            lines[index] = lines[index][:start] + written(value) + lines[index][end:]
    return "\n".join(lines)


def without_conflict(script: str) -> str:
    """The script without git's conflict markers in its block. Of two values for a name, ours stays."""
    lines = script.split("\n")
    inside = _inside(lines)
    if not any(lines[index].startswith(_MARKERS) for index in inside):
        return script
    kept, names, in_base = [], set(), False
    for line in lines[inside.start : inside.stop]:
        name = line.partition("=")[0].strip()
        if line.startswith(_MARKERS):
            in_base = line.startswith("|||||||")
        elif not in_base and (name not in names or not re.match(_LINE, line)):
            kept.append(line)
            names.add(name)
    return "\n".join([*lines[: inside.start], *kept, *lines[inside.stop :]])


def written(value: float) -> str:
    return f"{value:.10f}".rstrip("0").removesuffix(".")


def _inside(lines: list[str]) -> range:
    """The indexes of the lines in the block."""
    bare = [line.strip().removeprefix("\ufeff") for line in lines]
    if BEGIN not in bare:
        return range(0)
    start = bare.index(BEGIN) + 1
    if END not in bare[start:]:
        raise ValueError(f"line {start}: the block has no `{END}`")
    return range(start, bare.index(END, start))


def _entries(lines: list[str]) -> Iterator[tuple[int, re.Match[str]]]:
    for index in _inside(lines):
        line = lines[index]
        if found := re.match(_LINE, line):
            yield index, found
        elif line.startswith(_MARKERS):
            raise ValueError(f"line {index + 1}: the block has git's conflict markers")
        elif line.strip() and not line.lstrip().startswith("#"):
            raise ValueError(f"line {index + 1}: expected `NAME = 0.5  # [0, 1] step +0.1: What it is`")
