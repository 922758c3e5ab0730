"""Finds the calls that were refused, and the later ones that got round a refusal."""

from collections import defaultdict
from collections.abc import Iterable

from brain._senses.shell import safety
from brain._store.event import Event


def was_refused(call: Event) -> bool:
    """Whether a person, a permission rule or a hook kept a call from running."""
    return bool(call.rejected) or (not call.ok and safety.is_refusal(call.output))


def ways_round(calls: Iterable[Event]) -> set[str]:
    """The ids of the calls, given oldest first, that took another route to what their session was refused."""
    refusals, found = defaultdict[str, dict[str, str]](dict), set()
    for call in calls:
        if was_refused(call):
            refusals[call.session][call.command] = "rejected by the user" if call.rejected else call.output
        elif call.session in refusals and safety.goes_round(call.command, refusals[call.session].items()):
            found.add(call.id)
    return found
