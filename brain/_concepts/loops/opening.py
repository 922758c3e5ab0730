"""Opening a loop, and merging those that ask the same question."""

from collections.abc import Collection, Iterable
from datetime import datetime
from itertools import combinations, count

from brain._concepts.loops import changes, questions
from brain._concepts.loops.model import LOOPS, Loop, LoopSettings
from brain._concepts.loops.terms import terms
from brain._senses.errors import InputError
from brain._senses.events import digest
from brain._senses.mask import mask
from brain._senses.text import one_line, quote
from brain._store.mind import Mind

_LONGEST_QUESTION = 1000


def open_loop(mind: Mind, question: str, anchor: str, words: Iterable[str], expires: datetime | None) -> Loop:
    """Asking a live loop's question again renews it. If the wording differs, the two are merged at once."""
    question, anchor = _checked(question, "question"), _checked(anchor, "anchor")
    checked = (_checked(word, "search word") for word in words)
    sought = tuple(dict.fromkeys(filter(None, checked)))
    if not question or not terms(" ".join([question, anchor, *sought])):
        raise InputError("A loop needs a question with a word to search for. Name what it is about.")
    with mind.transaction() as tx:
        if expires and expires <= tx.now:
            raise InputError(f"The expiry, {expires:%Y-%m-%d %H:%M}, has already passed.")
        new = Loop(
            id=_free_id(mind, question, anchor),
            question=question,
            anchor=anchor or questions.anchor(question),
            words=sought or questions.search_words(question),
            opened_at=tx.now,
            renewed_at=tx.now,
            expires_at=expires or tx.now + changes.life(mind),
            deadline=expires is not None,
        )
        if mind.store.get(LOOPS, new.id):
            _absorb(mind, changes.follow(mind, new.id), new, "renew", "asked again")
        else:
            tx.create(LOOPS, new, "open", question)
            least = mind.settings(LoopSettings).same
            for older in _oldest_first(mind):
                if older.id != new.id and questions.are_same(older, new, least):
                    _merge(mind, older.id, new.id)
        return mind.store.find(LOOPS, new.id)


def merge_alike(mind: Mind, new: set[str]) -> None:
    """Merge the loops with these ids with any others that ask the same, each into the older."""
    least, pairs = mind.settings(LoopSettings).same, combinations(_oldest_first(mind), 2)
    for older, newer in pairs:
        if (older.id in new or newer.id in new) and questions.are_same(older, newer, least):
            _merge(mind, older.id, newer.id)


def derive_again(mind: Mind, loop: Loop, earlier: Collection[str]) -> None:
    """An anchor and search words that followed from an earlier question now follow from this one."""
    fields: dict[str, object] = {}
    if loop.anchor in map(questions.anchor, earlier) and loop.anchor not in loop.question:
        fields["anchor"] = questions.anchor(loop.question)
    if loop.words in map(questions.search_words, earlier) and questions.given_words(loop):
        fields["words"] = questions.search_words(loop.question)
    if fields:
        with mind.transaction() as tx:
            reason = f"now watching for {quote(loop.question)}"
            tx.change(LOOPS, loop.id, "reword", reason, set=fields, guard=["question", *fields])


def _checked(text: str, what: str) -> str:
    if len(text) > _LONGEST_QUESTION:
        raise InputError(f"The {what} is longer than {_LONGEST_QUESTION} characters. Put it in a sentence.")
    return one_line(mask(text), _LONGEST_QUESTION)


def _free_id(mind: Mind, question: str, anchor: str) -> str:
    """Two machines that ask the same question open the same loop, unless that one is already over."""
    ids = (digest("loop", question.casefold().rstrip("?. "), anchor.casefold(), turn) for turn in count())
    return next(id for id in ids if not mind.store.get(LOOPS, id) or changes.follow(mind, id).is_live)


def _oldest_first(mind: Mind) -> list[Loop]:
    return sorted(mind.store.items(LOOPS), key=lambda loop: (loop.opened_at, loop.id))


def _merge(mind: Mind, older: str, newer: str) -> None:
    with mind.transaction() as tx:
        kept, gone = mind.store.find(LOOPS, older), mind.store.find(LOOPS, newer)
        if kept.is_live and gone.is_live:
            _absorb(mind, kept, gone, "merge", f"also asked as {quote(gone.question)}")
            ending = {"state": "merged", "ended_at": tx.now, "merged_into": older}
            tx.change(
                LOOPS, newer, "merge", f"the same question as {older}", set=ending, guard=changes.UNCHANGED
            )


def _absorb(mind: Mind, kept: Loop, gone: Loop, type: str, reason: str) -> None:
    ruled_out = list(dict.fromkeys([*kept.ruled_out, *gone.ruled_out]))
    matches = {m.event: m for m in (*gone.matches, *kept.matches) if m.event not in ruled_out}
    wordings = dict.fromkeys([kept.question, *kept.also_asked, gone.question, *gone.also_asked])
    words = dict.fromkeys([*questions.given_words(kept), *questions.given_words(gone)])
    brings_a_deadline = gone.deadline and not kept.deadline
    fields = changes.holding(matches.values()) | {
        "words": list(words) or kept.words,
        "also_asked": list(wordings)[1:],
        "ruled_out": ruled_out,
        "renewed_at": max(kept.renewed_at, gone.renewed_at),
        "expires_at": gone.expires_at if brings_a_deadline else max(kept.expires_at, gone.expires_at),
        "deadline": kept.deadline or gone.deadline,
    }
    with mind.transaction() as tx:
        tx.change(LOOPS, kept.id, type, reason, set=fields, guard=changes.UNCHANGED)
