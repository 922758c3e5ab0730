"""Whether evidence answers a question. A wrong close is worse than a late one, so any doubt is a no."""

from brain._features.loops import answers, phrases
from brain._features.loops.model import ScoreThresholds, Verdict
from brain._features.loops.terms import FILLER, NOTES, Passage, Terms, Weights, terms

_MOST = 0.7  # The share of a question that counts as naming it.
_ENOUGH_TERMS = 3  # A long question is named by this many of its terms.


def verdict(
    question: str, asked: Terms, passage: Passage, score: float, weights: Weights, scale: ScoreThresholds
) -> tuple[Verdict, str]:
    """What a passage of this score is to the question and, if it is no answer, why not."""
    if why := _no_answer(question, passage):
        return "related", why
    if passage.event.kind in ("message", *NOTES):
        return _of_sentence(question, asked, passage, weights)
    if score < scale.doubtful:
        return "related", ""
    if (
        phrases.asks(question)
        and phrases.is_side_work(passage.headline, asked)
        and not phrases.says_remedy(passage.event.text)
    ):
        return "related", "work around the question"
    if why := _doubt(question, asked, passage, weights):
        return "doubtful", why
    return ("answer", "") if score >= scale.answer else ("doubtful", "not alike enough to be sure")


def _no_answer(question: str, passage: Passage) -> str:
    event, headline = passage.event, passage.headline
    if event.kind == "command":
        return {True: "it worked", False: "it failed", None: "its outcome is unknown"}[event.ok]
    if event.ok is False or (event.kind == "task" and not event.ok):
        return "the work was not done"
    if phrases.is_revert(headline) and not phrases.is_revert(question):
        return "a revert"
    if phrases.is_unfinished(headline, question):
        return "unfinished work"
    if (
        event.kind != "commit"
        and phrases.is_pending(event.output or headline, question)
        and answers.asked(question)
    ):
        return "the matter is still open"
    # A task may well be named after the question that it settles.
    return "the question asked again" if event.kind != "task" and phrases.asks(headline) else ""


def _doubt(question: str, asked: Terms, passage: Passage, weights: Weights) -> str:
    """Why a commit or finished task that is much like the question may not answer it. Empty if it does."""
    shared = asked & passage.body
    if len(shared - FILLER) < _ENOUGH_TERMS and not _covers_question(shared, asked, weights):
        return "it leaves out part of the question"
    # What the body goes on to mention is not missing.
    if phrases.differ(asked - (passage.body - passage.head), passage.head):
        return "it may be about a different case"
    report = f"{passage.event.text}\n{passage.event.output}"
    if phrases.admits_setback(report) and not phrases.admits_setback(question):
        return "it admits that the work is not over"
    if passage.event.kind == "task" and asked <= passage.head:
        return ""
    if phrases.is_side_work(passage.headline, asked):
        return "it may be work around the question"
    if phrases.asks(question):
        return "" if phrases.says_remedy(passage.event.text) else "it names no cause or fix"
    return "it may not be the work that was asked for" if phrases.is_side_work(question, passage.body) else ""


def _of_sentence(question: str, asked: Terms, passage: Passage, weights: Weights) -> tuple[Verdict, str]:
    """The verdict on a sentence of a message or a note.

    Talk repeats a question more often than it answers it, so similarity alone proves nothing here.
    """
    sentence = passage.headline
    if not _covers_question(passage.head, asked, weights) or phrases.differ(asked, passage.head):
        return "related", ""
    explains = phrases.asks(question) and _covers_question(terms(phrases.explained(sentence)), asked, weights)
    claims = explains or phrases.says_done(sentence)
    if claims and answers.is_still_to_come(sentence) and not explains:
        return "related", "it is still to come"
    if claims and not phrases.is_hedged(sentence, question):
        return "answer", ""
    # Where a value is asked for, a note that gives none is no candidate, and nor is a plan.
    everyday = answers.asked(question)
    is_beside = everyday and (answers.is_still_to_come(sentence) or everyday.kind in answers.MEASURABLE)
    if claims or (passage.event.kind in NOTES and passage.head - asked and not is_beside):
        return "doubtful", "it does not plainly settle it"
    return "related", ""


def _covers_question(said: Terms, asked: Terms, weights: Weights) -> bool:
    """Whether the terms said cover most of the question's weight."""
    return bool(said & asked) and weights.total(said & asked) >= _MOST * weights.total(asked)
