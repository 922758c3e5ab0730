"""Reading and patching a script's block of thresholds, as text. The script is never run for this."""

import re
from collections.abc import Iterator, Mapping

from msgspec import Struct

BEGIN, END = "# BEGIN THRESHOLDS", "# END THRESHOLDS"
_NUMBER = r"[-+]?(?:\d{1,15}(?:\.\d{0,15})?|\.\d{1,15})"
_LINE = (
    rf"\s*+(?P<name>\w++) *+= *+(?P<value>{_NUMBER})\s*+"
    rf"# *+\[ *+(?P<low>{_NUMBER}), *+(?P<high>{_NUMBER}) *+\]"
    rf"(?: *+step (?P<step>{_NUMBER}):?(?!\S)|(?! *+step\b))(?P<about>.*)"
)


class Threshold(Struct, frozen=True):
    name: str
    value: float
    low: float
    high: float
    step: float  # What "too noisy" adds to it.
    about: str

    def stepped(self, direction: int) -> float:
        """One step on, within the bounds. A value that a person put outside them is not pulled back."""
        moved = round(self.value + direction * self.step, 10)
        return min(max(moved, min(self.low, self.value)), max(self.high, self.value))


def thresholds(script: str) -> list[Threshold]:
    """Raises ValueError, with the line and the cause."""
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
    lines = script.split("\n")
    for index, found in list(_entries(lines)):
        if (value := values.get(found["name"])) is not None and value != float(found["value"]):
            start, end = found.span("value")
            lines[index] = lines[index][:start] + written(value) + lines[index][end:]
    return "\n".join(lines)


def written(value: float) -> str:
    return f"{value:.10f}".rstrip("0").removesuffix(".")


def _entries(lines: list[str]) -> Iterator[tuple[int, re.Match[str]]]:
    bare = [line.strip().removeprefix("\ufeff") for line in lines]
    if BEGIN not in bare:
        return
    start = bare.index(BEGIN) + 1
    if END not in bare[start:]:
        raise ValueError(f"line {start}: the block has no `{END}`")
    for index in range(start, bare.index(END, start)):
        if found := re.match(_LINE, lines[index]):
            yield index, found
        elif bare[index] and not bare[index].startswith("#"):
            raise ValueError(f"line {index + 1}: expected `NAME = 0.5  # [0, 1] step +0.1: What it is`")
