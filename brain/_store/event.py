"""An event, as it is read from the activity."""

from datetime import datetime

import msgspec
from msgspec import Struct


class Event(Struct, frozen=True, omit_defaults=True, gc=False):
    """One raw thing that happened."""

    id: str
    ts: datetime
    kind: str
    session: str = ""
    cwd: str = ""
    command: str = ""
    text: str = ""
    ok: bool | None = None
    exit_code: int | None = None
    output: str = ""
    speaker: str = ""
    tool: str = ""
    source: str = ""
    agent: str = ""
    ref: str = ""
    duration_ms: int | None = None
    elapsed_ms: int | None = None  # From a call to its result, with any wait for a permission.
    new_tokens: int | None = None  # What the model wrote, or read from no cache, since the call before.
    os: str = ""
    shell: str = ""
    # Only their truth counts, and any value is read: an event may hold whatever else its writer put there.
    rejected: object = None  # A call that a person refused to let run, or the reason that they gave.
    interrupts: object = None  # A message that was typed while the agent worked, or after stopping it.
    rewritten: object = None  # A call that a hook changed. `command` is what ran.
    # The lessons whose mistake a cure or a repair prevented in this call.
    prevented: tuple[str, ...] = msgspec.field(default=(), name="prevented_lessons")
    arguments: tuple[str, ...] = msgspec.field(default=(), name="argument_names")  # Of a tool's call.

    @property
    def session_or_day(self) -> str:
        """Its session. Events without one, such as a job's, count as a session a day."""
        return self.session or f"{self.ts:%Y-%m-%d}"


decode = msgspec.json.Decoder(Event).decode
