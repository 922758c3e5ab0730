"""The inbox: every decision that waits for the user, whichever concept it comes from."""

from collections import Counter
from collections.abc import Iterator

from brain._senses.errors import InputError
from brain._senses.text import count
from brain._store.mind import Mind
from brain._store.offer import Decision, Gauge, Offer

_PLACES = {"contradiction": 0, "guideline": 1}  # Settling a contradiction can withdraw a proposal.


def waiting(mind: Mind) -> list[Decision]:
    decisions = (decision for offer in mind.offers() for decision in offer.inbox(mind))
    return sorted(decisions, key=lambda each: _PLACES.get(each.kind, len(_PLACES)))


def find(mind: Mind, prefix: str) -> Decision:
    decisions = [each for each in waiting(mind) if prefix and each.id.startswith(prefix)]
    found = [each for each in decisions if each.id == prefix] or decisions
    if len(found) > 1:
        raise InputError(
            f"{prefix!r} could mean {' or '.join(each.id for each in found[:4])}. Give more of the id."
        )
    if not found:
        raise InputError(f"No decision {prefix[:80]!r} is waiting. `brain inbox list` shows those that are.")
    return found[0]


def _status(mind: Mind) -> Iterator[Gauge]:
    if kinds := Counter(decision.kind for decision in waiting(mind)):
        listed = ", ".join(count(number, kind) for kind, number in kinds.items())
        yield Gauge("inbox", f"{listed} to decide on: brain inbox", dict(kinds))


OFFER = Offer(status=_status)
