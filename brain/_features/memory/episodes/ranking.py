"""How well a turn answers a question, by its own words and by those of the conversation around it.

A score is a sum of points. Their sizes were chosen on the recall benchmark, which checks any change to them.
"""

import math
import re
from collections.abc import Mapping
from datetime import datetime, timedelta
from itertools import compress

from msgspec import Struct

from brain._features.memory.model import Episode
from brain._text import periods
from brain._text.periods import Span

MENTION_LAG = timedelta(days=8)  # "Last Friday" is said a little after the period that it speaks of.
CONTEXT_TURNS = 2  # How many turns to either side lend their words.
# The share of a word's score that a turn takes from the one at each offset. A reply takes a question whole.
_NEIGHBOUR_SHARE = {-2: 0.6, -1: 0.4, 1: 0.5, 2: 0.5}
_TIME_WORD = re.compile(
    r"\b(?:yesterday|today|tonight|tomorrow|ago|last|next|recently|just|since|(?:week|weekend|month|year)s?"
    r"|(?:mon|tues|wednes|thurs|fri|satur|sun)day|(?:19|20)\d\d)\b",
    re.IGNORECASE,
)
_TIME_SEARCHED = 2_000  # Characters.
_FULL_LENGTH = 60  # Words past which a longer text is no more likely to hold an answer.

# Points for relevance, at the strength of the best match of the search.
_IN_CONTEXT = 4.5  # An answer often leaves its subject to the turns around it, so this counts most.
_OWN_WORDS = 0.6  # Decides between a turn and the neighbours that borrow from it.
_BEST_OF_SESSION = 2.2  # A conversation stays on its subject for longer than a few turns.
# With embeddings, words give up a part of their points to closeness in meaning.
_WORDS_BESIDE_MEANING = 0.75
_OWN_MEANING = 6
_PREVIOUS_MEANING = 2  # The turn before may be the question that this one answers.

# Points for what is known about a turn.
_IN_PERIOD = 5.5  # A date in the question is as telling as all of its words.
_NAMED_SPEAKER = 2.6  # People mostly tell their own news.
_DATES_ITSELF_WHEN_ASKED = 2.3  # The answer to "when" has a word of time.
_DATES_ITSELF = 0.4  # So has a report of something that happened.
_LOG_LENGTH = 0.9  # Short turns are mostly greetings and assent.
_OPENS_SESSION = 0.6  # News is told first.

# The share of `_IN_PERIOD` for a turn from outside the period.
_NAMES_PERIOD = 0.8
_SOON_AFTER_PERIOD = 0.5


class Search(Struct, frozen=True, kw_only=True):
    """What is looked for."""

    terms: Mapping[str, float]  # Words, and phrases of them, each with its weight.
    speakers: frozenset[str] = frozenset()
    has_no_topic: bool = False  # As in "What did Ana say?", which any words of hers answer.
    period: Span | None = None
    is_question: bool = False
    asks_when: bool = False


class Turn(Struct, gc=False):
    """An episode among its neighbours."""

    episode: Episode
    near: dict[int, "Turn"] = {}  # By offset within the session.
    opens_session: bool = False
    matches: dict[str, float] = {}  # Each term's BM25 score.
    closeness: float | None = None  # In meaning, where embeddings are on.


def ranked(turns: list[Turn], search: Search) -> list[Episode]:
    """The turns' episodes, best first. Of two that score the same, the later comes first."""
    own = [sum(turn.matches.values()) for turn in turns]
    scale = max(own, default=0) or 1
    best_of_session: dict[str, float] = {}
    for turn, score in zip(turns, own, strict=True):
        best_of_session[_session(turn)] = max(best_of_session.get(_session(turn), 0), score)

    def place(turn: Turn) -> tuple[float, datetime]:
        by_words = _IN_CONTEXT * _in_context(turn, search) + _OWN_WORDS * sum(turn.matches.values())
        if turn.closeness is not None:
            by_words = _WORDS_BESIDE_MEANING * by_words + _by_meaning(turn) * scale
        relevance = (by_words + _BEST_OF_SESSION * best_of_session[_session(turn)]) / scale
        return relevance + _metadata_score(turn, search), turn.episode.ts

    chosen = _about_period(turns, search.period, search.is_question) if search.period else turns
    return [turn.episode for turn in sorted(chosen, key=place, reverse=True)]


def _about_period(turns: list[Turn], period: Span, is_question: bool) -> list[Turn]:
    """The turns that are from the period, or speak of it.

    People misdate what they ask about, so a question also gets turns with words that the period lacks.
    """
    timely = [_timeliness(turn.episode, period) > 0 for turn in turns]
    found = {term for turn in compress(turns, timely) for term in turn.matches}
    return [
        turn
        for turn, is_timely in zip(turns, timely, strict=True)
        if is_timely or (is_question and turn.matches.keys() - found)
    ]


def _timeliness(episode: Episode, period: Span) -> float:
    """How well an episode fits a period: 1 if it is from then, and less if it only speaks of it."""
    start, end = period
    if start <= episode.ts < end:
        return 1
    if not _has_time_word(episode):
        return 0
    named = periods.find(episode.text[:_TIME_SEARCHED], episode.ts)
    if any(start <= each.start and each.end <= end for each in named):
        return _NAMES_PERIOD
    return _SOON_AFTER_PERIOD if end <= episode.ts < end + MENTION_LAG else 0


def _has_time_word(episode: Episode) -> bool:
    return bool(_TIME_WORD.search(episode.text, 0, _TIME_SEARCHED))


def _session(turn: Turn) -> str:
    return turn.episode.session or turn.episode.id


def _in_context(turn: Turn, search: Search) -> float:
    """A turn's score by its own words and a share of its neighbours'.

    Each term counts once, from wherever it is strongest, so the turn that completes the question wins.
    """
    best = dict(turn.matches)
    for offset, other in turn.near.items():
        share = 1 if offset == -1 and "?" in other.episode.text else _NEIGHBOUR_SHARE[offset]
        if not search.is_question:
            share /= 2  # A search for words wants the text that holds them.
        for term, score in other.matches.items():
            best[term] = max(best.get(term, 0), share * score)
    return sum(best.values())


def _by_meaning(turn: Turn) -> float:
    before = turn.near.get(-1, turn)
    return _OWN_MEANING * (turn.closeness or 0) + _PREVIOUS_MEANING * (before.closeness or 0)


def _metadata_score(turn: Turn, search: Search) -> float:
    """The part of a turn's score that comes from its speaker, time, length and place in the session."""
    episode = turn.episode
    fit = _NAMED_SPEAKER * ((episode.speaker or episode.agent) in search.speakers)
    if search.period:
        fit += _IN_PERIOD * _timeliness(episode, search.period)
    if search.is_question:
        fit += _LOG_LENGTH * math.log(2 + min(episode.text.count(" "), _FULL_LENGTH))
        fit += _OPENS_SESSION * turn.opens_session
        fit += (_DATES_ITSELF_WHEN_ASKED if search.asks_when else _DATES_ITSELF) * _has_time_word(episode)
    return fit
