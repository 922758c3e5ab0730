"""Saying why work has stopped."""

from brain._work.breakers import Stop
from cortex._show import moment

TRIPPED = ("batch", "failures", "rounds", "credit")


def stop_line(stop: Stop) -> str:
    """A sentence that says why work has stopped, and when that lifts."""
    if stop.breaker in TRIPPED and stop.until:
        return f"Stopped by the {stop.breaker} breaker: {stop.reason}. It lifts at {moment(stop.until)} UTC."
    said = f"Waiting: {stop.reason}." if stop.breaker != "idle" else stop.reason.capitalize() + "."
    return said + (f" That lifts at {moment(stop.until)} UTC." if stop.until else "")
