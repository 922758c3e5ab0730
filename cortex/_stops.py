"""Saying why work has stopped."""

from datetime import datetime

from brain._concepts.breakers.session import Stop

TRIPPED = ("batch", "failures", "rounds", "credit")


def moment(when: datetime) -> str:
    return f"{when.astimezone():%a %H:%M %Z}"


def stop_line(stop: Stop) -> str:
    if stop.breaker in TRIPPED and stop.until:
        return f"Stopped by the {stop.breaker} breaker: {stop.reason}. It lifts on {moment(stop.until)}."
    said = f"Waiting: {stop.reason}." if stop.breaker != "idle" else stop.reason.capitalize() + "."
    return said + (f" That lifts on {moment(stop.until)}." if stop.until else "")
