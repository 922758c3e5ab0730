"""Keeps the ledger and the findings, and makes, updates and withdraws the proposals for them."""

from collections.abc import Container, Iterator, Sequence
from datetime import timedelta

from brain._core import feed
from brain._core.brain import OpenBrain
from brain._features.guidelines import proposals
from brain._features.guidelines.evidence import ASPECTS
from brain._features.guidelines.instructions import instructions
from brain._features.guidelines.model import (
    CONTRADICTIONS,
    GUIDELINES,
    RULES,
    Guideline,
    drafts_here,
    in_state,
    is_prompt,
)
from brain._features.guidelines.repeats import sayings
from brain._features.guidelines.repeats.clauses import clauses
from brain._features.guidelines.repeats.finder import Known, find
from brain._features.guidelines.repeats.model import (
    FINDINGS,
    LEDGER,
    MOST_PROMPTS,
    After,
    Finding,
    Findings,
    Ledger,
    findings,
    is_as_found,
)
from brain._features.guidelines.repeats.terms import agree, reverses
from brain._features.memory.model import EPISODES, STATEMENTS, Statement
from brain._senses.events import digest
from brain._store.event import Event

MOST_PROPOSALS = 20
_LONGEST_PAUSE = timedelta(days=1)  # Before a message, in which the agent's last words are looked for.


def learn(brain: OpenBrain, prompts: Sequence[Event]) -> None:
    """Add these messages to the ledger, find the rules in it, and propose the best."""
    before = findings(brain)
    ledger = sayings.remember(brain.local.read(LEDGER, Ledger), _messages(brain, prompts))
    ledger = sayings.trimmed(ledger, before.values())
    brain.local.write(LEDGER, ledger)
    _update(brain, ledger, before)


def forget(brain: OpenBrain, prompts: Container[str]) -> None:
    """Take the messages with these ids out of the ledger, and withdraw the proposals that rested on them."""
    ledger = brain.local.read(LEDGER, Ledger)
    if (left := sayings.without(ledger, prompts)) != ledger:
        brain.local.write(LEDGER, left)
        _update(brain, left, findings(brain))


def pieces_of(brain: OpenBrain, text: str) -> set[str]:
    """The ids of the messages with a saying that is a mere piece of a text, which a search would miss."""
    pieces = {each.text.lower() for each in clauses(text)} - {text.lower()}
    said = brain.local.read(LEDGER, Ledger).sayings
    return {each.prompt for each in said if each.text.lower() in pieces}


def _messages(brain: OpenBrain, prompts: Sequence[Event]) -> Iterator[sayings.Message]:
    """Each prompt that was not forgotten, with what came just before it."""
    if not prompts:
        return
    times = [each.ts for each in prompts]
    last_words: dict[str, str] = {}
    after_done = set()
    for event in brain.activity.select(
        since=min(times) - _LONGEST_PAUSE, until=max(times), kinds=["message"]
    ):
        if event.speaker == "agent":
            last_words[event.session] = event.text
        elif is_prompt(event) and sayings.claims_done(last_words.pop(event.session, "")):
            after_done.add(event.id)
    for each in prompts:
        if (episode := brain.store.get(EPISODES, each.id)) is None or episode.state == "kept":
            session = each.session_or_day
            after = _after(each, each.id in after_done)
            yield sayings.Message(each.id, session, each.ts, each.text, after, _refused(brain, each))


def _refused(brain: OpenBrain, prompt: Event) -> str:
    """The command that the user rejected with these words, if they did."""
    if not prompt.rejected:
        return ""
    calls = brain.activity.select(since=prompt.ts - _LONGEST_PAUSE, until=prompt.ts, kinds=["command"])
    latest = next((each for each in reversed(calls) if each.session == prompt.session), None)
    return latest.command if latest and latest.rejected else ""


def _after(prompt: Event, done: bool) -> After | None:
    if prompt.rejected:
        return "rejection"
    if prompt.interrupts:
        return "interruption"
    return "done" if done else None


def _update(brain: OpenBrain, ledger: Ledger, before: dict[str, Finding]) -> None:
    told = instructions(brain)
    found = find(ledger, list(_known(brain, before)), told)
    if drafts_here(brain) and (found or before):
        with brain.transaction():
            _propose(brain, found, before)
    _, bookmark = feed.since(brain, GUIDELINES, feed.Bookmark())
    brain.local.write(FINDINGS, Findings(tuple(found), digest(told, drafts_here(brain)), bookmark))


def _known(brain: OpenBrain, before: dict[str, Finding]) -> Iterator[Known]:
    """Each guideline that a finding may be, in its own words and in those that it was found in."""
    for each in brain.store.everything(GUIDELINES):
        if _is_free(each):
            continue
        last = before.get(each.id)
        is_settled = not is_as_found(each, last)
        own = [] if each.state == "withdrawn" else [each.text]
        texts = (*own, *([last.text] if last and is_settled else []))
        said = last.sayings if last and is_settled else ()
        yield Known(each.id, texts, each.prompts, is_settled, said, each.merged_into)


def _is_free(guideline: Guideline) -> bool:
    """Whether it was withdrawn by rule, and so may be proposed again. A judge's verdict stands."""
    return guideline.state == "withdrawn" and guideline.worded_by == RULES


def _propose(brain: OpenBrain, found: Sequence[Finding], before: dict[str, Finding]) -> None:
    statements = [each for each in brain.store.everything(STATEMENTS) if each.aspect in ASPECTS]
    own = {each.id: _statements_of(each, statements) for each in found}
    wanted = {each.id for each in found if not (each.told or _is_contested(brain, own[each.id], statements))}
    for each in in_state(brain, "proposed"):
        if each.id not in wanted and is_as_found(each, before.get(each.id)):
            proposals.withdraw(brain, each, "it no longer stands out, or the agent is already told")
    waiting, taken = 0, proposals.covered_statements(brain)
    for finding in found:
        guideline = brain.store.get(GUIDELINES, finding.id)
        current = [each.id for each in own[finding.id] if each.state == "current"]
        if guideline and not _is_free(guideline):
            waiting += guideline.state == "proposed"
            _refresh(brain, guideline, finding, before.get(finding.id))
        elif finding.id in wanted and waiting < MOST_PROPOSALS and taken.isdisjoint(current):
            waiting += 1
            proposals.propose_finding(brain, finding, current)


def _refresh(brain: OpenBrain, guideline: Guideline, finding: Finding, last: Finding | None) -> None:
    """Give a guideline its new messages and, unless somebody has worded it, its new wording."""
    if guideline.state not in ("proposed", "active"):
        return
    with brain.transaction() as tx:
        if is_as_found(guideline, last) and finding.text != guideline.text:
            new = {"text": finding.text}
            tx.change(GUIDELINES, guideline.id, "revise", finding.text, set=new, guard=("state", "text"))
        # The messages that this machine never had in the finding are another machine's, and stay.
        ours = {each.prompt for each in (*finding.sayings, *(last.sayings if last else ()))}
        prompts = [*(id for id in guideline.prompts if id not in ours), *finding.prompts]
        if {*prompts} != {*guideline.prompts} and (last is None or last.prompts != finding.prompts):
            latest = {"prompts": prompts[-MOST_PROMPTS:]}
            tx.change(GUIDELINES, guideline.id, "support", f"said {finding.how_often}", set=latest)


def _statements_of(finding: Finding, statements: Sequence[Statement]) -> list[Statement]:
    """The statements that were recorded from the same words as a finding's sayings."""
    said = {each.prompt: each.text for each in finding.sayings}
    return [
        each for each in statements if any(agree(said[id], each.text) for id in each.episodes if id in said)
    ]


def _is_contested(brain: OpenBrain, own: Sequence[Statement], statements: Sequence[Statement]) -> bool:
    """Whether a finding's statements have all ended, or go against a guideline or another statement.

    Drafting from statements then has the last word: it raises the contradiction, or proposes the amendment.
    """
    current = [each for each in own if each.state == "current"]
    if not current:
        return bool(own)
    latest = current[-1]
    others = [each.text for each in in_state(brain, "active")]
    settled = (each for each in brain.store.items(CONTRADICTIONS, finished=True) if each.kept)
    if not any(latest.id in each.earlier + each.later for each in settled):
        others += [each.text for each in statements if each.state == "current"]
    return any(reverses(text, latest.text) for text in others)
