"""The base of each adapter's `Transcript`."""

from __future__ import annotations

import os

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


def files(folder: str, suffixes: tuple[str, ...] = (".jsonl",)) -> list[str]:
    return [os.path.join(folder, name) for name in names(folder) if name.endswith(suffixes)]


def names(folder: str) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except OSError:
        return []
