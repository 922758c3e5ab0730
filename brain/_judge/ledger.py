"""The model calls that this working copy has made, and the judges that are paused."""

from datetime import date, datetime

from msgspec import Struct

from brain._store.mind import Mind


class Pause(Struct, frozen=True):
    judge: str
    until: datetime
    reason: str


class Ledger(Struct):
    day: date = date.min
    today: int = 0
    total: int = 0
    pauses: dict[str, Pause] = {}

    def save(self, mind: Mind) -> None:
        mind.local.write("judge", self)


def ledger(mind: Mind) -> Ledger:
    """As it stands now: a new day starts at zero, and pauses that are over are gone."""
    saved, now = mind.local.read("judge", Ledger), mind.now()
    pauses = {key: pause for key, pause in saved.pauses.items() if now < pause.until}
    return Ledger(now.date(), saved.today if saved.day == now.date() else 0, saved.total, pauses)
