"""Opening a loop, and merging those that ask the same question."""

from collections.abc import Collection, Iterable
from datetime import datetime
from itertools import combinations, count

from brain._core.brain import OpenBrain
from brain._features.loops import changes, subjects
from brain._features.loops.model import LOOPS, Loop, LoopSettings
from brain._features.loops.terms import terms
from brain._senses.errors import InputError
from brain._senses.events import digest
from brain._senses.secrets.mask import mask
from brain._senses.text import one_line, quote

_LONGEST_QUESTION = 1000


def open_loop(
    brain: OpenBrain, question: str, anchor: str, words: Iterable[str], expires: datetime | None
) -> Loop:
    """Open a loop for a question, and return it.

    Asking a live loop's question again renews it. If the wording differs, the two are merged at once.
    """
    question, anchor = _checked(question, "question"), _checked(anchor, "anchor")
    checked = (_checked(word, "search word") for word in words)
    sought = tuple(dict.fromkeys(filter(None, checked)))
    if not question or not terms(" ".join([question, anchor, *sought])):
        raise InputError("A loop needs a question with a word to search for. Name what it is about.")
    with brain.transaction() as tx:
        if expires and expires <= tx.now:
            raise InputError(f"The expiry, {expires:%Y-%m-%d %H:%M}, has already passed.")
        new = Loop(
            id=_free_id(brain, question, anchor),
            question=question,
            anchor=anchor or subjects.anchor(question),
            words=sought or subjects.search_words(question),
            opened_at=tx.now,
            renewed_at=tx.now,
            expires_at=expires or tx.now + changes.lifetime(brain),
            deadline=expires is not None,
        )
        if brain.store.get(LOOPS, new.id):
            _merge_fields(brain, changes.follow(brain, new.id), new, "renew", "asked again")
        else:
            tx.create(LOOPS, new, "open", question)
            least = brain.settings(LoopSettings).same
            for older in _oldest_first(brain):
                if older.id != new.id and subjects.are_same(older, new, least):
                    _merge(brain, older.id, new.id)
        return brain.store.find(LOOPS, new.id)


def merge_alike(brain: OpenBrain, new: set[str]) -> None:
    """Merge the loops with these ids with any others that ask the same, each into the older."""
    least, pairs = brain.settings(LoopSettings).same, combinations(_oldest_first(brain), 2)
    for older, newer in pairs:
        if (older.id in new or newer.id in new) and subjects.are_same(older, newer, least):
            _merge(brain, older.id, newer.id)


def derive_again(brain: OpenBrain, loop: Loop, earlier: Collection[str]) -> None:
    """Derive a reworded loop's anchor and search words again, unless the user gave them."""
    fields: dict[str, object] = {}
    if loop.anchor in map(subjects.anchor, earlier) and loop.anchor not in loop.question:
        fields["anchor"] = subjects.anchor(loop.question)
    if loop.words in map(subjects.search_words, earlier) and subjects.given_words(loop):
        fields["words"] = subjects.search_words(loop.question)
    if fields:
        with brain.transaction() as tx:
            reason = f"now watching for {quote(loop.question)}"
            tx.change(LOOPS, loop.id, "reword", reason, set=fields, guard=["question", *fields])


def _checked(text: str, what: str) -> str:
    if len(text) > _LONGEST_QUESTION:
        raise InputError(f"The {what} is longer than {_LONGEST_QUESTION} characters. Put it in a sentence.")
    return one_line(mask(text), _LONGEST_QUESTION)


def _free_id(brain: OpenBrain, question: str, anchor: str) -> str:
    """The id for a question: that of the live loop that asks it, or else the next unused one.

    So two machines that ask the same question open the same loop.
    """
    ids = (digest("loop", question.casefold().rstrip("?. "), anchor.casefold(), turn) for turn in count())
    return next(id for id in ids if not brain.store.get(LOOPS, id) or changes.follow(brain, id).is_live)


def _oldest_first(brain: OpenBrain) -> list[Loop]:
    return sorted(brain.store.items(LOOPS), key=lambda loop: (loop.opened_at, loop.id))


def _merge(brain: OpenBrain, older: str, newer: str) -> None:
    with brain.transaction() as tx:
        kept, gone = brain.store.find(LOOPS, older), brain.store.find(LOOPS, newer)
        if kept.is_live and gone.is_live:
            _merge_fields(brain, kept, gone, "merge", f"also asked as {quote(gone.question)}")
            ending = {"state": "merged", "ended_at": tx.now, "merged_into": older}
            tx.change(
                LOOPS, newer, "merge", f"the same question as {older}", set=ending, guard=changes.RULE_GUARD
            )


def _merge_fields(brain: OpenBrain, kept: Loop, gone: Loop, type: str, reason: str) -> None:
    """Add the evidence, wordings, search words and expiry of `gone` to `kept`."""
    ruled_out = list(dict.fromkeys([*kept.ruled_out, *gone.ruled_out]))
    matches = {m.event: m for m in (*gone.matches, *kept.matches) if m.event not in ruled_out}
    wordings = dict.fromkeys([kept.question, *kept.also_asked, gone.question, *gone.also_asked])
    words = dict.fromkeys([*subjects.given_words(kept), *subjects.given_words(gone)])
    brings_a_deadline = gone.deadline and not kept.deadline
    fields = changes.evidence_fields(matches.values()) | {
        "words": list(words) or kept.words,
        "also_asked": list(wordings)[1:],
        "ruled_out": ruled_out,
        "renewed_at": max(kept.renewed_at, gone.renewed_at),
        "expires_at": gone.expires_at if brings_a_deadline else max(kept.expires_at, gone.expires_at),
        "deadline": kept.deadline or gone.deadline,
    }
    with brain.transaction() as tx:
        tx.change(LOOPS, kept.id, type, reason, set=fields, guard=changes.RULE_GUARD)
