"""How findings are put to the user: best first, with how often they were said and in which words."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial

from msgspec.structs import replace

from brain._core.brain import OpenBrain
from brain._core.plugin import Decision
from brain._features.guidelines import decisions, proposals
from brain._features.guidelines.model import GUIDELINES, Guideline, in_state
from brain._features.guidelines.repeats.model import LONGEST_TEXT, Finding, findings
from brain._senses.text import count, quote

MOST_SHOWN = 5
_QUOTATIONS = 3
_STILL_REPEATED = 3  # The sessions from which it is news that an instruction is being repeated.
_AFTER = {"done": ", after the agent said it was done", "rejection": ", rejecting a call"}


def best_first(brain: OpenBrain) -> list[Guideline]:
    """The proposals: this machine's findings by their rank, then the others by their number of messages."""
    rank = {id: place for place, id in enumerate(findings(brain))}
    proposed = in_state(brain, "proposed")
    return sorted(proposed, key=lambda each: (rank.get(each.id, len(rank)), -len(each.prompts)))


def shortlist(ranked: Iterable[Decision], found: Mapping[str, Finding]) -> Iterator[Decision]:
    """The decisions, of which all but the best few are put off. Each has its line for a session's start."""
    for place, decision in enumerate(ranked):
        finding = found.get(decision.id)
        notice = (
            f"Something you said {finding.how_often}: {quote(decision.title, LONGEST_TEXT)}"
            if finding
            else ""
        )
        yield replace(decision, notice=notice, deferred=place >= MOST_SHOWN)


def evidence(guideline: Guideline, finding: Finding | None) -> list[str]:
    """How often a guideline was said, with quotations if its messages are on this machine."""
    if finding:
        return _lines(finding)
    times = count(len(guideline.prompts), "message")
    return [f"Said in {times}, whose words are not on this machine."] if guideline.prompts else []


def ignored_instructions(brain: OpenBrain) -> Iterator[Decision]:
    """A decision for each rule that the user keeps saying although the agent is already told it."""
    for finding in findings(brain).values():
        if finding.told and finding.sessions >= _STILL_REPEATED:
            guideline = brain.store.get(GUIDELINES, finding.id)
            if guideline is None or guideline.state == "withdrawn":
                yield Decision(
                    id=finding.id,
                    kind="reminder",
                    title=finding.text,
                    evidence=(*_lines(finding), "Approving puts it at the top of every briefing as well."),
                    approve=partial(_approve, finding),
                    reject=partial(_reject, finding),
                    edit=partial(_approve, finding),
                )


def _approve(finding: Finding, brain: OpenBrain, text: str | None = None) -> Guideline:
    proposals.propose_finding(brain, finding)
    return decisions.approve(brain, finding.id, text)


def _reject(finding: Finding, brain: OpenBrain) -> Guideline:
    proposals.propose_finding(brain, finding)
    return decisions.reject(brain, finding.id)


def _lines(finding: Finding) -> list[str]:
    told = f', although {finding.told.file} already says "{finding.told.line}"' if finding.told else ""
    quoted = (
        f'{each.ts:%Y-%m-%d}{_AFTER.get(each.after or "", "")}: "{each.text}"'
        for each in sorted(finding.quotations[:_QUOTATIONS])
    )
    return [f"Something you said {finding.how_often}{told}:", *quoted]
