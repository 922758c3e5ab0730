"""Reading the JSON objects of a file that a user hands over: one a line, or one indented document."""

import json
from collections.abc import Callable, Iterator
from typing import IO, Any

import orjson

from brain._senses.errors import warn
from brain._store.mutation import Fields

LINE_LIMIT = 16 * 2**20
_REPORTED = 10  # Damaged lines named for each file.
_BLANK = b"\xef\xbb\xbf \t\r\n"


class Records:
    """Reads the JSON objects of one file, skipping and noting damaged lines.

    `advance` is called with the size of each piece that is read.
    """

    def __init__(self, name: str, advance: Callable[[int], object] = int) -> None:
        self.skipped: list[int] = []
        self.problems: list[str] = []
        self._name, self._advance = name, advance

    def read(self, file: IO[bytes]) -> Iterator[tuple[int, Fields]]:
        """Each object, with the number of the line on which it, or its array, begins."""
        for number, line in self._lines(file):
            try:
                value = _parse(line)
            except (ValueError, RecursionError) as error:
                at = number + getattr(error, "lineno", 1) - 1
                self.skip(at, f"not JSON ({getattr(error, 'msg', error)})")
                continue
            for record in value if isinstance(value, list) else [value]:
                if isinstance(record, dict):
                    yield number, record
                else:
                    self.skip(number, "not a JSON object")

    def skip(self, number: int, why: str) -> None:
        self.skipped.append(number)
        if len(self.problems) < _REPORTED:
            self.problems.append(f"line {number}: {why.rstrip('.')}")

    def report(self) -> None:
        """Warn of the lines that were skipped."""
        unnamed = len(self.skipped) - len(self.problems)
        for problem in self.problems + [f"{unnamed} more lines are damaged"] * bool(unnamed):
            warn(f"{self._name}, {problem}; skipped.")

    def _lines(self, file: IO[bytes]) -> Iterator[tuple[int, bytes]]:
        started = False
        for number, line in enumerate(iter(lambda: file.readline(LINE_LIMIT), b""), 1):
            if not started and line.strip(_BLANK) in (b"{", b"["):
                line += file.read(LINE_LIMIT)  # One indented document, not a record a line.
            self._advance(len(line))
            if len(line) >= LINE_LIMIT:
                self.skip(number, f"longer than {LINE_LIMIT // 2**20} MB")
                while not line.endswith(b"\n") and (line := file.readline(LINE_LIMIT)):
                    self._advance(len(line))
            elif line.strip(_BLANK):
                started = True
                yield number, line.rstrip()


def _parse(line: bytes) -> Any:
    try:
        return orjson.loads(line)
    except orjson.JSONDecodeError:
        return json.loads(line.decode("utf-8-sig"))  # Hosts cut strings in the middle of a surrogate pair.
