"""The pulse and the breakers in `status`."""

from collections.abc import Iterator

from brain._store.mind import Mind
from brain._store.offer import Gauge, Offer

_WIDTH = 10


def _status(mind: Mind) -> Iterator[Gauge]:
    from brain._concepts.breakers.session import NOTE, Session
    from brain._flows.work import credit, waking

    reading = waking.glance(mind)
    filled = (
        _WIDTH if reading.wake else round(_WIDTH * reading.pressure / (reading.threshold or float("inf")))
    )
    said = "has reason to wake: see `brain pulse --peek`" if reading.wake else reading.reason
    figures = {name: getattr(reading, name) for name in ("wake", "pressure", "threshold", "mode")}
    yield Gauge("pulse", f"{'█' * filled:░<{_WIDTH}} {said} ({reading.mode})", figures)
    stop = mind.local.read(NOTE, Session).stop
    if (
        stop := stop if stop and stop.until and stop.until > mind.now() else credit.stop(mind)
    ) and stop.until:
        figures = {"breaker": stop.breaker, "until": stop.until}
        yield Gauge("run", f"{stop.reason}; lifts at {stop.until:%H:%M} UTC", figures)


OFFER = Offer(status=_status)
