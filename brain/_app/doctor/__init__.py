"""`brain doctor`: what is working, and the cure for each thing that is not.

`one_brain` examines a brain, and `machine` the other brains and hosts after a setup.
Both ask `hooks` about a host.
"""

from datetime import datetime

from msgspec import Struct


class Finding(Struct, frozen=True):
    """One thing that was looked at. Each problem comes with its cure."""

    subject: str
    ok: bool
    text: str
    cure: str = ""
    times: dict[str, datetime | None] = {}  # When each of these last happened.
