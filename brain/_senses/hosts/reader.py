"""The base of each adapter's `Transcript`."""

from __future__ import annotations

import os

from brain._senses import clock
from brain._senses.files import names
from brain._senses.hosts.events import unique_call_id

TYPE_CHECKING = False
if TYPE_CHECKING:
    from brain._senses.hosts.fields import Record


class Reader:
    """Turns the records of one transcript, given in order, into events."""

    host = ""

    def __init__(self, path: str = "") -> None:
        self.session = os.path.splitext(os.path.basename(path))[0]  # Until a record says better.
        self.cwd = ""
        self.agent = ""  # Set if the whole transcript is a subagent's.
        self.machine: Record = {}  # The system and shell, if the transcript names them.
        self.open_calls: dict[str, Record] = {}
        self.interrupted = False  # Whether the person has stopped the agent, and not yet said why.
        self._response: tuple[str, int] | None = None  # The id and tokens of the model's latest response.
        self._unclaimed = 0  # Tokens that no call has been charged with.

    @staticmethod
    def recognises(record: Record) -> bool:
        """Whether only this host could have written the record."""
        raise NotImplementedError

    @staticmethod
    def candidates(project: str, since: float) -> list[str]:
        """Transcripts that may be of this project. Those begun before `since` may be left out."""
        return []

    def read(self, record: Record) -> list[Record]:
        """The events that this record completes. A call is complete when its result is read."""
        raise NotImplementedError

    def where(self, ts: str) -> Record:
        return {"ts": ts, "session": self.session, "cwd": self.cwd, "source": self.host, "agent": self.agent}

    def prompted(self, events: list[Record]) -> list[Record]:
        """The events of a person's message, marked if it is the first since they stopped the agent."""
        if not (events and self.interrupted):
            return events
        self.interrupted = False
        return [event | {"interrupts": True} for event in events]

    def begin(self, given_id: str, call: Record) -> None:
        self.open_calls[given_id] = {"id": unique_call_id(self.session, given_id), **self.machine, **call}

    def end(self, given_id: str, ts: str) -> Record | None:
        """Take an open call whose result came at `ts`, with its time and tokens."""
        if (call := self.open_calls.pop(given_id, None)) is None:
            return None
        return self.charged(call, ts)

    def spend(self, response: str, tokens: int) -> None:
        """Note the tokens of a model's response, less those read from a cache. Hosts repeat a response."""
        if tokens > 0:
            counted = self._response[1] if self._response and self._response[0] == response else 0
            self._unclaimed += max(tokens - counted, 0)
            self._response = (response, max(tokens, counted))

    def charged(self, call: Record, ended: str) -> Record:
        """A call with the time up to `ended`, and the tokens that were spent since the last one."""
        if self._response:
            call, self._unclaimed = call | {"new_tokens": call.get("new_tokens", 0) + self._unclaimed}, 0
        try:
            seconds = (clock.parse(ended, "ts") - clock.parse(str(call["ts"]), "ts")).total_seconds()
        except ValueError:
            return call
        return call | {"elapsed_ms": round(seconds * 1000)} if seconds > 0 else call


def files(folder: str, suffixes: tuple[str, ...] = (".jsonl",)) -> list[str]:
    paths = (os.path.join(folder, name) for name in names(folder) if name.endswith(suffixes))
    return list(filter(os.path.exists, paths))  # A link may have outlived its file.
