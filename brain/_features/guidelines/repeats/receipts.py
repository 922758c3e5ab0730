"""How often the user said what a guideline says, before and since they approved it."""

from msgspec import Struct

from brain._core.brain import OpenBrain
from brain._features.guidelines.model import GUIDELINES, Guideline
from brain._features.guidelines.repeats.model import LEDGER, Ledger, Saying, findings
from brain._features.guidelines.repeats.terms import restates
from brain._features.guidelines.repeats.wording import without_occasion


class Said(Struct, frozen=True):
    """Numbers of messages on this machine. Until a guideline is approved, all count as before."""

    before: int
    since: int


def sayings_of(brain: OpenBrain, guideline: Guideline) -> list[Saying]:
    """A guideline's sayings, oldest first: those of its finding, and any other that restates it."""
    finding, text = findings(brain).get(guideline.id), without_occasion(guideline.text)
    others = (each for each in brain.local.read(LEDGER, Ledger).sayings if restates(each.text, text))
    return sorted({*(finding.sayings if finding else ()), *others})


def said(brain: OpenBrain, guideline: Guideline) -> Said:
    history = brain.store.mutations(collection=GUIDELINES.name, target=guideline.id)
    approvals = (
        each.timestamp for each in history if (each.set or each.create or {}).get("state") == "active"
    )
    approved = next(approvals, None)
    times = {each.prompt: each.ts for each in sayings_of(brain, guideline)}.values()
    since = sum(ts > approved for ts in times) if approved else 0
    return Said(len(times) - since, since)
