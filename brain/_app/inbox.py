"""The inbox: every decision that waits for the user, whichever feature it comes from."""

from brain._core.brain import OpenBrain
from brain._core.plugin import Decision
from brain._senses.errors import InputError
from brain._senses.text import count

_PLACES = {"contradiction": 0, "guideline": 1}  # Settling a contradiction can withdraw a proposal.


def waiting(brain: OpenBrain) -> list[Decision]:
    """The decisions to put to the user: contradictions, then guidelines, then the rest."""
    return [*map(_completed, outline(brain))]


def outline(brain: OpenBrain) -> list[Decision]:
    """The same decisions, only to be counted and named: they lack what is slow to work out."""
    return [each for each in _decisions(brain) if not each.deferred]


def notice(brain: OpenBrain) -> str:
    """One line that tells the user what waits, by the best of it. Empty if nothing does."""
    if not (decisions := outline(brain)):
        return ""
    best = next((f"{each.notice} " for each in decisions if each.notice), "")
    return f"plainbrain: {best}`brain inbox` has {count(len(decisions), 'decision')} for you."


def _completed(decision: Decision) -> Decision:
    return decision.complete(decision) if decision.complete else decision


def _decisions(brain: OpenBrain) -> list[Decision]:
    decisions = (decision for plugin in brain.plugins() for decision in plugin.inbox(brain))
    return sorted(decisions, key=lambda each: _PLACES.get(each.kind, len(_PLACES)))


def find(brain: OpenBrain, prefix: str) -> Decision:
    """The waiting decision with this id or prefix. Raises InputError unless there is exactly one."""
    decisions = [each for each in _decisions(brain) if prefix and each.id.startswith(prefix)]
    found = [each for each in decisions if each.id == prefix] or decisions
    if len(found) > 1:
        raise InputError(
            f"{prefix!r} could mean {' or '.join(each.id for each in found[:4])}. Give more of the id."
        )
    if not found:
        raise InputError(f"No decision {prefix[:80]!r} is waiting. `brain inbox list` shows those that are.")
    return _completed(found[0])
