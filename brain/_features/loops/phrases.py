"""What the wording of a text says beyond its subject: that it asks, hedges, explains or goes another way."""

import re

from brain._features.loops.terms import Terms, terms


def _any_of(phrases: str) -> re.Pattern[str]:
    choices = (phrase.strip().replace("'", "['’]") for phrase in phrases.split(","))
    return re.compile(rf"\b(?:{'|'.join(choices)})\b", re.IGNORECASE)


_ASKING = _any_of(
    "why, what, which, who, where, how, is, are, does, do we, do i, did, can we, can i, should we"
)
_UNFINISHED = _any_of(
    """wip, work in progress, do not merge, not yet, not fixed, not resolved, unresolved, unfixed,
    attempt to, attempting, trying to, try to, try fixing, partial fix, partially fix, partly, first step,
    first pass, tentative, speculative, possible fix, potential fix, may fix, might fix, maybe, no luck,
    still fails, still failing, still broken, doesn't fix, does not fix, didn't fix, did not fix,
    didn't help"""
)
_SETBACK = _any_of(
    """wip, not fixed, not yet fixed, doesn't fix, does not fix, didn't fix, did not fix, still fails,
    still failing, still broken, no luck, not sure, cannot reproduce, could not reproduce,
    couldn't reproduce, inconclusive, gave up"""
)
_UNFINISHED_START = re.compile(
    r"\W{0,3}(?:\w{1,12}(?:\([^)]{0,40}\))?: )?"
    r"(?:(?:fixup|squash|amend)!|(?:todo|draft|try|attempt|start|begin|prepare|partial|temp|tmp)\b)",
    re.IGNORECASE,
)
_REVERT = re.compile(r"\W{0,3}(?:revert(?:s|ed)?|back(?:ed)? out|undo|roll(?:ed)? back)\b", re.IGNORECASE)
_REVERTED_COMMIT = re.compile(r"\breverts commit ([0-9a-f]{7,64})")
_HEDGED = _any_of(
    """not sure, no idea, unclear, unknown, might, may, could, would, should, probably, perhaps, possibly,
    seems, think, guess, suspect, wonder, hope, hopefully, if, whether, unless, once, until, will, let me,
    let's, i'll, we'll, going to, need to, needs to, have to, must, want, please, make sure, get, find,
    still, yet, todo, when, thought, but, again, supposed, assume"""
)
_NOTHING_FOUND = _any_of(
    """no answer, no reply, no response, no news, no word, voicemail, left a message, couldn't reach,
    could not reach, couldn't find out, could not find out, get back to, still waiting, waiting to hear,
    line was busy, line is busy, get through, nobody answered, no one answered, nobody picked up,
    will retry, will try, 'll try, try again, will call back, will ask, need your, needs your, no access,
    couldn't tell, could not tell, didn't know, did not know, doesn't know, does not know, no idea"""
)
_PENDING = _any_of(
    """yet, waiting, awaiting, pending, outstanding, remind, reminder, chase, chased, follow up,
    couldn't find, could not find, unable to, hasn't, has not, haven't, have not, tbc, tbd,
    to be confirmed, provisional, provisionally, tentative, tentatively, cancelled, canceled, postponed,
    usually, last year, last time, used to"""
)
_NEGATION = re.compile(r"\b(?:not|no|never|without|cannot|nothing|nobody)\b|n['’]t\b", re.IGNORECASE)
_DONE = _any_of("fixed, resolved, solved, answered, answer is, decided, settled, turns out, turned out")
_LABELLED = re.compile(r"\W{0,3}(?:answer|decision|root cause|cause)\W{0,2}:", re.IGNORECASE)
_CAUSE = _any_of("because, caused by, due to, root cause was, root cause is")
_REMEDY = _any_of(
    """fix, fixes, fixed, resolve, resolves, resolved, solve, solves, solved, correct, repair, prevent,
    prevents, stop, stops, avoid, no longer, because, caused by, root cause"""
)

# Work around a question, which leaves it standing. Each group is one kind of such work.
_SIDE_WORK = [
    terms(group)
    for group in (
        "doc document documentation readme comment javadoc changelog typo spelling note mention guide",
        "test testing coverage spec reproduce repro reproduction",
        "log logging debug trace diagnostic metric warn warning monitor",
        "investigate look explore research profile measure",
        "skip ignore workaround temporarily quarantine",
    )
]
# Two texts that differ in one of these are about different things, however much else they share.
_ALTERNATIVES = [
    terms(group)
    for group in (
        "enable disable",
        "add remove",
        "increase decrease",
        "import export",
        "upload download",
        "read write",
        "login logout",
        "client server",
        "frontend backend",
        "staging production",
        "linux windows macos android ios",
    )
]


def asks(text: str) -> bool:
    """Whether a text is a question."""
    return text.rstrip("\"'`*)!. ").endswith(("?", "？")) or bool(_ASKING.match(text))


def is_unfinished(headline: str, question: str) -> bool:
    """Whether a headline says that the work is unfinished.

    A hedge that the question has too is its subject, as in "start the daemon at login".
    """
    found = _UNFINISHED.search(headline) or _UNFINISHED_START.match(headline)
    return found is not None and found[0].rpartition(" ")[2].lower() not in question.lower().split()


def admits_setback(report: str) -> bool:
    return bool(_SETBACK.search(report))


def finds_nothing(result: str) -> bool:
    """Whether a result says that the answer was sought and not got."""
    return bool(_NOTHING_FOUND.search(result))


def is_pending(text: str, question: str) -> bool:
    """Whether a text says that the matter is still open or is off, or tells of some other occasion."""
    subject = re.sub(r"^waiting|\byet\b", "", question.lower())
    return finds_nothing(text) or any(found.lower() not in subject for found in _PENDING.findall(text))


def is_revert(headline: str) -> bool:
    return bool(_REVERT.match(headline))


def mentions_revert(message: str) -> bool:
    return is_revert(message) or bool(_REVERTED_COMMIT.search(message))


def reverts(message: str, commit: str, subject: str) -> bool:
    """Whether a commit message takes back the commit with this id and subject."""
    named = _REVERTED_COMMIT.findall(message)
    if any(each.startswith(commit) or commit.startswith(each) for each in named):
        return True
    return is_revert(message) and not is_revert(subject) and subject.rstrip("…") in message.partition("\n")[0]


def is_hedged(sentence: str, question: str) -> bool:
    """Whether it wishes, guesses or denies. A denial that the question has too is its subject."""
    denied = len(_NEGATION.findall(sentence)) > len(_NEGATION.findall(question))
    return denied or bool(_HEDGED.search(sentence))


def question_form(question: str) -> tuple[bool, str]:
    """Whether a question is negated, and its first word if that is who, when or where.

    Both are stop words, which its terms leave out.
    """
    first = question.lower().partition(" ")[0]
    return bool(_NEGATION.search(question)), first if first in ("who", "when", "where") else ""


def says_done(sentence: str) -> bool:
    return bool(_DONE.search(sentence) or _LABELLED.match(sentence))


def says_remedy(text: str) -> bool:
    return bool(_REMEDY.search(text))


def explained(sentence: str) -> str:
    """What a sentence gives the cause of, if it gives one."""
    cause = _CAUSE.search(sentence)
    return sentence[: cause.start()] if cause else ""


def is_side_work(text: str, other: Terms) -> bool:
    """Whether a text opens with a test, a log line or the like, of which the other says nothing."""
    opening = terms(" ".join(text.split(maxsplit=3)[:3]))
    return any(group & opening and not group & other for group in _SIDE_WORK)


def differ(asked: Terms, said: Terms) -> bool:
    """Whether each names an alternative, or a number, that the other lacks."""
    ours, theirs = asked - said, said - asked
    numbered = any(map(str.isdigit, ours)) and any(map(str.isdigit, theirs))
    return numbered or any(group & ours and group & theirs for group in _ALTERNATIVES)
