"""A drafting pass: clear what has lost its statements, then look once at each new statement."""

import platform

from msgspec import Struct

from brain._concepts.guidelines import GUIDELINES, RULES, GuidelineSettings, in_state, proposals
from brain._flows.drafting import disputes
from brain._flows.drafting.evidence import behind, preferences, sayings
from brain._store.mind import Mind

# Grouping is quadratic, so it takes this many new statements at a time, with as many of the latest old ones.
AT_A_TIME = 500


class _Seen(Struct):
    """The uncovered statements that were looked at, and how often each had been said by then."""

    sayings: dict[str, int] = {}


def drafts_here(mind: Mind) -> bool:
    named = mind.settings(GuidelineSettings).drafted_on.strip().lower()
    here = platform.node().lower() if named else ""
    return named in (here, here.partition(".")[0])


def draft(mind: Mind) -> None:
    disputes.restore_kept(mind)
    disputes.withdraw_dissolved(mind)
    withdraw_unsupported(mind)
    seen = mind.local.read("drafting", _Seen).sayings
    free = disputes.free(mind, preferences(mind))
    new = [each for each in free if seen.get(each.id) != len(sayings([each]))]
    old = [each for each in free if seen.get(each.id) == len(sayings([each]))]
    for start in range(0, len(new), AT_A_TIME):
        from brain._flows.drafting.sorting import look_at

        look_at(mind, new[start : start + AT_A_TIME], (old + new[:start])[-AT_A_TIME:])
    # A statement that is taken or disputed counts as new again if it is ever set free.
    looked_at = {each.id: len(sayings([each])) for each in free}
    still_free = {
        each.id: looked_at[each.id] for each in disputes.free(mind, preferences(mind)) if each.id in looked_at
    }
    drafted = {id: looked_at.get(id) or seen.get(id, 1) for id in _in_rough_drafts(mind)}
    mind.local.write("drafting", _Seen(drafted | still_free))


def _in_rough_drafts(mind: Mind) -> list[str]:
    """These stay seen, so that what a judge leaves out of a draft is not offered again at once."""
    return [id for each in in_state(mind, "proposed") if each.worded_by == RULES for id in each.statements]


def withdraw_unsupported(mind: Mind) -> None:
    """The statements that this sets free count as new again."""
    freed: set[str] = set()
    for proposal in in_state(mind, "proposed"):
        amended = mind.store.get(GUIDELINES, proposal.amends or "")
        if amended and amended.state != "active":
            freed.update(proposals.withdraw(mind, proposal, "what it amends is no longer active").statements)
        elif len(behind(mind, proposal.statements)) < len(proposal.statements):
            freed.update(proposals.withdraw(mind, proposal, "one of its statements has ended").statements)
    if freed:
        seen = mind.local.read("drafting", _Seen).sayings
        mind.local.write("drafting", _Seen({id: times for id, times in seen.items() if id not in freed}))
