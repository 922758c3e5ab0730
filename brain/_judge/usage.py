"""The model calls that this working copy has made, and the judges that are paused."""

from datetime import date, datetime

from msgspec import Struct

from brain._core.brain import OpenBrain


class Pause(Struct, frozen=True):
    judge: str
    until: datetime
    reason: str


class Ledger(Struct):
    """The counts of model calls, and the paused judges, as saved in `local/`."""

    day: date = date.min
    today: int = 0
    total: int = 0
    pauses: dict[str, Pause] = {}

    def save(self, brain: OpenBrain) -> None:
        brain.local.write("judge", self)


def ledger(brain: OpenBrain) -> Ledger:
    """The ledger as of now: a new day starts at zero, and pauses that are over are gone."""
    saved, now = brain.local.read("judge", Ledger), brain.now()
    pauses = {key: pause for key, pause in saved.pauses.items() if now < pause.until}
    return Ledger(now.date(), saved.today if saved.day == now.date() else 0, saved.total, pauses)
