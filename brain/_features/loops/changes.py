"""What can happen to a loop once it is open."""

from collections import Counter
from collections.abc import Collection, Iterable
from datetime import datetime, timedelta
from typing import Any, Literal

from msgspec.structs import replace

from brain._core.brain import OpenBrain
from brain._features.loops.model import LOOPS, Loop, LoopSettings, Match
from brain._senses.errors import InputError
from brain._senses.secrets.mask import mask
from brain._senses.text import one_line, quote

# A rule's change gives way to any close or reopening that got there first, but not to another resonance.
RULE_GUARD = ("ended_at", "ruled_out")
_ENDING = ("ended_at", "resolved_by", "answer", "merged_into")
_FORGOTTEN = "(forgotten)"


def follow(brain: OpenBrain, id: str) -> Loop:
    """The loop with this id, or the one that it has become part of."""
    loop, passed = brain.store.find(LOOPS, id), set()
    while loop.state == "merged" and loop.merged_into and loop.id not in passed:
        passed.add(loop.id)
        loop = brain.store.find(LOOPS, loop.merged_into)
    return loop


def close(brain: OpenBrain, id: str, answer: str = "", by: str | None = None) -> Loop:
    """Close a loop on request. `by` is the event or task that answered it."""
    with brain.transaction() as tx:
        loop = follow(brain, id)
        if loop.state == "closed" and not (answer or by):
            return loop
        answer = one_line(mask(answer), 500)
        ending = {"state": "closed", "ended_at": tx.now, "resolved_by": by, "answer": answer or None}
        return tx.change(LOOPS, loop.id, "close", _said(loop, answer or "closed by hand"), set=ending)


def reopen(brain: OpenBrain, id: str, reason: str = "reopened by hand", *, once: str | None = None) -> Loop:
    """Open a loop afresh, and rule out whatever had closed it. A merged one comes apart from the other."""
    with brain.transaction() as tx:
        loop = brain.store.find(LOOPS, id)
        if loop.is_live and not loop.ended_at:
            return loop
        wrong = [each for each in (loop.resolved_by, loop.merged_into) if each]
        renewal = {"renewed_at": tx.now, "expires_at": tx.now + lifetime(brain), "deadline": False}
        fields = ruled_out_fields(loop, wrong) | renewal
        guard = RULE_GUARD if once else ()
        return tx.change(
            LOOPS, loop.id, "reopen", _said(loop, reason), set=fields, unset=_ENDING, guard=guard, once=once
        )


def decide(brain: OpenBrain, id: str, event: str, verdict: Literal["answer", "related", "unrelated"]) -> Loop:
    """Apply a judge's or the user's verdict on a piece of evidence."""
    with brain.transaction() as tx:
        loop = follow(brain, id)
        match = next((match for match in loop.matches if match.event == event), None)
        if match is None or not loop.is_live:
            raise InputError(f"Loop {loop.id} is not waiting for a verdict on {event}.")
        if verdict == "unrelated":
            reason = _said(loop, f"{quote(match.quote)} is unrelated")
            return tx.change(LOOPS, loop.id, "rule-out", reason, set=ruled_out_fields(loop, [event]))
        judged = [replace(each, verdict=verdict) if each is match else each for each in loop.matches]
        fields = evidence_fields(judged)
        if verdict == "answer":
            reason = _said(loop, f"answered by {quote(match.quote)}")
            return tx.change(LOOPS, loop.id, "close", reason, set=fields | _closing(match, tx.now))
        reason = _said(loop, f"{quote(match.quote)} does not answer it")
        return tx.change(LOOPS, loop.id, "keep-open", reason, set=fields)


def add_evidence(brain: OpenBrain, loop: Loop, found: Iterable[Match]) -> Loop:
    """Add evidence to a loop: keep the best, extend the loop's life, and close it if it is answered."""
    with brain.transaction() as tx:
        # An event comes again when its outcome arrives. Only an answer is news the second time.
        new = [match for match in found if match.event not in loop.evidence or match.verdict == "answer"]
        # The same words may come in twice, as a note and as a mail.
        heard = {(match.quote, match.verdict) for match in loop.matches if match.kind in ("note", "episode")}
        new = [m for m in new if m.event not in loop.ruled_out and (m.quote, m.verdict) not in heard]
        if not new:
            return loop
        best = max(new, key=lambda match: match.strength)
        latest = min(max(match.ts for match in new), tx.now)
        fields = evidence_fields(strongest(brain, [*new, *loop.matches])) | renewal_fields(
            brain, loop, latest
        )
        if best.verdict == "answer":
            type, said = "close", f"answered by {best.kind} {quote(best.quote)}"
            fields |= _closing(best, tx.now)
        elif fields["evidence"] != loop.evidence:
            type, said = "resonate", f"{best.kind} {quote(best.quote)} {best.reason}"
        elif latest.date() > loop.renewed_at.date():
            type, said = "renew", f"touched on again by {best.kind} {quote(best.quote)}"
        else:
            return loop
        once = f"{type}:{best.event}"
        return tx.change(LOOPS, loop.id, type, _said(loop, said), set=fields, guard=RULE_GUARD, once=once)


def archive(brain: OpenBrain, loop: Loop, why: str) -> None:
    with brain.transaction() as tx:
        ending = {"state": "archived", "ended_at": tx.now}
        tx.change(LOOPS, loop.id, "archive", _said(loop, why), set=ending, guard=(*RULE_GUARD, "renewed_at"))


def forget_quotes(brain: OpenBrain, events: Collection[str]) -> None:
    """Take the words of these events or episodes out of every loop that quotes them."""
    with brain.transaction() as tx:
        for loop in brain.store.everything(LOOPS):
            if any(match.event in events for match in loop.matches):
                matches = [replace(m, quote=_FORGOTTEN) if m.event in events else m for m in loop.matches]
                answer = {"answer": _FORGOTTEN} if loop.resolved_by in events else {}
                reason = _said(loop, "its evidence was forgotten")
                tx.change(LOOPS, loop.id, "forget", reason, set={"matches": matches, **answer})


def strongest(brain: OpenBrain, matches: Iterable[Match]) -> list[Match]:
    """The best few of each kind of event, so that talk about a question cannot crowd out work on it."""
    most = brain.settings(LoopSettings).evidence_per_kind
    taken: Counter[str] = Counter()
    kept: dict[str, Match] = {}
    for match in sorted(matches, key=lambda match: (match.strength, match.ts), reverse=True):
        if taken[match.kind] < most and match.event not in kept:
            kept[match.event] = match
            taken[match.kind] += 1
    return list(kept.values())


def evidence_fields(found: Iterable[Match]) -> dict[str, Any]:
    """The fields of a live loop with this evidence."""
    matches = sorted(found, key=lambda match: match.strength, reverse=True)
    evidence = tuple(match.event for match in matches)
    return {"state": "resonant" if matches else "open", "evidence": evidence, "matches": matches}


def ruled_out_fields(loop: Loop, ids: list[str]) -> dict[str, Any]:
    """The fields of a live loop once these ids are ruled out as evidence."""
    kept = [match for match in loop.matches if match.event not in ids]
    return evidence_fields(kept) | {"ruled_out": list(dict.fromkeys([*loop.ruled_out, *ids]))}


def renewal_fields(brain: OpenBrain, loop: Loop, when: datetime) -> dict[str, Any]:
    """The fields that restart a loop's life at `when`, without shortening it."""
    return {
        "renewed_at": max(loop.renewed_at, when),
        "expires_at": max(loop.expires_at, when + lifetime(brain)),
    }


def lifetime(brain: OpenBrain) -> timedelta:
    return timedelta(days=brain.settings(LoopSettings).life_days)


def lately_ended(brain: OpenBrain) -> list[Loop]:
    """The loops that ended within one life, whose answers a revert can still take back."""
    return brain.store.items(LOOPS, finished=True, since=brain.now() - lifetime(brain))


def _closing(match: Match, now: datetime) -> dict[str, Any]:
    return {"state": "closed", "ended_at": now, "resolved_by": match.event, "answer": match.quote}


def _said(loop: Loop, what: str) -> str:
    return f"{quote(loop.question, 60)}: {what}"
