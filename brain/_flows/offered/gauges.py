"""The pulse and the breakers in `status`."""

from collections.abc import Iterator

from brain._store.mind import Mind
from brain._store.offer import Gauge, Offer

_WIDTH = 10


def _status(mind: Mind) -> Iterator[Gauge]:
    yield _pulse(mind)
    if breaker := _breaker(mind):
        yield breaker


def _pulse(mind: Mind) -> Gauge:
    from brain._flows.work import waking

    reading = waking.glance(mind)
    if reading.wake:
        share, said = 1.0, "has reason to wake: see `brain pulse --peek`"
    else:
        share, said = reading.pressure / reading.threshold if reading.threshold else 0, reading.reason
    bar = ("█" * round(_WIDTH * share)).ljust(_WIDTH, "░")
    figures = {name: getattr(reading, name) for name in ("wake", "pressure", "threshold", "mode")}
    return Gauge("pulse", f"{bar} {said} ({reading.mode})", figures)


def _breaker(mind: Mind) -> Gauge | None:
    from brain._concepts.breakers.session import NOTE, Session
    from brain._flows.work import credit

    for stop in (mind.local.read(NOTE, Session).stop, credit.stop(mind)):
        if stop and stop.until and stop.until > mind.now():
            figures = {"breaker": stop.breaker, "until": stop.until}
            return Gauge("run", f"{stop.reason}; lifts at {stop.until:%H:%M} UTC", figures)
    return None


OFFER = Offer(status=_status)
