"""How proposals are put to the user: the best few, with how often they were said and in which words."""

from collections.abc import Iterator, Mapping
from functools import partial

from msgspec.structs import replace

from brain._core.brain import OpenBrain
from brain._core.plugin import Decision
from brain._features.guidelines import contradictions, decisions, proposals
from brain._features.guidelines.evidence import current_statements
from brain._features.guidelines.model import GUIDELINES, RULES, Guideline, in_state
from brain._features.guidelines.repeats.model import Finding, findings
from brain._features.memory.model import cited
from brain._senses.text import count, one_line

MOST_SHOWN = 5
_QUOTATIONS = 3
_CITED = 12
_STILL_REPEATED = 3  # The sessions from which it is news that an instruction is being repeated.
_AFTER = {
    "done": ", after the agent said it was done",
    "rejection": ", rejecting a call",
    "interruption": ", interrupting the agent",
}


def best_first(brain: OpenBrain) -> list[Guideline]:
    """The proposals: this machine's findings by their rank, then the others by their number of messages."""
    rank = {id: place for place, id in enumerate(findings(brain))}
    proposed = in_state(brain, "proposed")
    return sorted(proposed, key=lambda each: (rank.get(each.id, len(rank)), -len(each.prompts)))


def waiting(brain: OpenBrain) -> list[Decision]:
    """Contradictions and amendments, and then the new rules, of which all but the best few are deferred."""
    found = findings(brain)
    rank = {id: place for place, id in enumerate(found)}
    urgent, rules = list(contradictions.decisions(brain)), list(_ignored_instructions(brain, found))
    for proposal in best_first(brain):
        if decision := _decision(brain, proposal, found.get(proposal.id)):
            (urgent if proposal.amends else rules).append(decision)
    rules.sort(key=lambda each: rank.get(each.id, len(rank)))
    return [*urgent, *rules[:MOST_SHOWN], *(replace(each, deferred=True) for each in rules[MOST_SHOWN:])]


def _decision(brain: OpenBrain, proposal: Guideline, finding: Finding | None) -> Decision | None:
    statements = current_statements(brain, proposal.statements)
    if len(statements) < len(proposal.statements):
        return None  # The next drafting pass withdraws it.
    amended = brain.store.get(GUIDELINES, proposal.amends or "")
    evidence = [f'It would replace "{amended.text}"'] if amended else []
    if proposal.worded_by != RULES:
        evidence.append(f"Worded by {proposal.worded_by}.")
    elif statements and not finding:
        evidence.append(f"{'The latest statement' if amended else 'One of the statements'}, as it was said.")
    if finding:
        evidence += _quoted(finding)
    elif proposal.prompts and not statements:
        evidence.append(f"Said in {count(len(proposal.prompts), 'message')} that this machine does not have.")
    unquoted = [each for each in statements if not finding or each.episode not in finding.prompts]
    return Decision(
        id=proposal.id,
        kind="guideline",
        title=proposal.text,
        evidence=(*evidence, *map(cited, unquoted[-_CITED:])),
        approve=partial(decisions.approve, id=proposal.id),
        reject=partial(decisions.reject, id=proposal.id),
        edit=lambda brain, text: decisions.approve(brain, proposal.id, text),
        notice=_notice(proposal.text, finding) if finding else "",
    )


def _ignored_instructions(brain: OpenBrain, found: Mapping[str, Finding]) -> Iterator[Decision]:
    """A decision for each rule that the user keeps saying although the agent is already told it."""
    for finding in found.values():
        if finding.told and finding.sessions >= _STILL_REPEATED:
            guideline = brain.store.get(GUIDELINES, finding.id)
            if guideline is None or guideline.state == "withdrawn":
                yield Decision(
                    id=finding.id,
                    kind="reminder",
                    title=finding.text,
                    evidence=(*_quoted(finding), "Approving puts it at the top of every briefing as well."),
                    approve=partial(_approve, finding),
                    reject=partial(_reject, finding),
                    edit=partial(_approve, finding),
                    notice=_notice(finding.text, finding),
                )


def _approve(finding: Finding, brain: OpenBrain, text: str | None = None) -> Guideline:
    proposals.propose_finding(brain, finding)
    return decisions.approve(brain, finding.id, text)


def _reject(finding: Finding, brain: OpenBrain) -> Guideline:
    proposals.propose_finding(brain, finding)
    return decisions.reject(brain, finding.id)


def _quoted(finding: Finding) -> list[str]:
    told = f', although {finding.told.file} already says "{finding.told.line}"' if finding.told else ""
    quoted = (
        f'{each.ts:%Y-%m-%d}{_AFTER.get(each.after or "", "")}: "{each.text}"'
        for each in sorted(finding.quotations[:_QUOTATIONS])
    )
    return [f"Something you said {finding.how_often}{told}:", *quoted]


def _notice(text: str, finding: Finding) -> str:
    return f'you said {finding.how_often}: "{one_line(text, 200)}"'
