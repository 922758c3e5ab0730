"""Find the events that bear on each loop."""

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import datetime
from functools import cache, cached_property

from msgspec import Struct

from brain._features.loops import answers
from brain._features.loops.model import REFERENCE, Loop, LoopSettings, Match, ScoreThresholds, Verdict
from brain._features.loops.subjects import given_words, subject
from brain._features.loops.terms import (
    FILLER,
    NOTES,
    REPORTS,
    Passage,
    Terms,
    Weights,
    passages,
    sentences,
    spelled,
    summary,
    terms,
)
from brain._features.loops.verdicts import verdict
from brain._senses.text import one_line
from brain._store.event import Event
from brain._text.lexical import WordRarity

# The shape of the score. The thresholds in `LoopSettings` hold only for this shape.
_HEADLINE_SHARE = 0.37  # A subject line says what a commit is for, but is too short to decide alone.
_MEANING_SHARE = 0.3  # Embeddings blur the rare names that tell one question from the next, so words lead.
_UNRELATED_MEANING = 0.35  # Texts from one project are this close without being related.
_RIVAL_PENALTY = 0.5  # An event is usually about one question, but can answer two.
_CHANCE = 0.05  # The best of n unrelated texts scores about this much times ln(n).
_MOST_CHANCES = 200  # Beyond this, a true answer could no longer reach its threshold.

_PLAIN = 1.0  # The score of a sentence that gives what was asked for, which no likeness outranks.
_RARE = math.log(30)  # The weight of a term that is in one text of thirty.


class Background:
    """The recent activity, which says how surprising a match is. It is read when the first one needs it."""

    def __init__(self, recent: Callable[[], Sequence[Event]]) -> None:
        self._recent = cache(recent)

    @cached_property
    def weights(self) -> Weights:
        return Weights(WordRarity(map(summary, self._recent())))

    def chance_similarity(self, since: datetime, event: Event) -> float:
        """The similarity that chance alone explains. It grows with the number of reports since `since`."""
        if event.kind not in REPORTS:
            return _CHANCE * math.log(_MOST_CHANCES)
        tries = bisect_right(self._times, event.ts) - bisect_left(self._times, since)
        return _CHANCE * math.log(min(max(tries, 1), _MOST_CHANCES))

    @cached_property
    def _times(self) -> list[datetime]:
        return sorted(event.ts for event in self._recent() if event.kind in REPORTS)


class _Watch(Struct, frozen=True):
    loop: Loop
    asked: Terms  # The question and its anchor.
    sought: Terms  # Search words that the user gave. They find evidence, but never an answer.

    def is_open_to(self, event: Event) -> bool:
        return event.ts >= self.loop.opened_at and {event.id, event.ref}.isdisjoint(self.loop.ruled_out)


class _Hit(Struct, frozen=True):
    watch: _Watch
    passage: Passage
    similarity: float  # To the question.
    best: float  # To the question or to the search words.


class Matcher:
    """Scores events against a set of loops."""

    def __init__(self, loops: Sequence[Loop], background: Background, settings: LoopSettings) -> None:
        self._background, self._settings = background, settings
        self._watches = {
            loop.id: _Watch(loop, subject(loop), terms(", ".join(given_words(loop)))) for loop in loops
        }
        self._loops_by_term = defaultdict(list)  # The ids of the loops that watch for each term.
        for id, watch in self._watches.items():
            for term in watch.asked - FILLER | watch.sought:
                self._loops_by_term[term].append(id)

    def matches(self, event: Event, meanings: Mapping[str, float]) -> dict[str, Match]:
        """The event's best match with each loop that it is evidence for, by the loop's id.

        `meanings` is its closeness in meaning to each loop, if known.
        """
        hits = [hit for passage in passages(event) for hit in self._hits(passage, meanings)]
        strongest = max((hit.best for hit in hits), default=0)
        scale = self._settings.scale(by_meaning=bool(meanings))
        found = defaultdict(list)
        for hit in hits:
            loop = hit.watch.loop
            # An event that fits another loop better is probably about that one.
            discount = _RIVAL_PENALTY * (strongest - hit.best) + self._background.chance_similarity(
                loop.opened_at, event
            )
            if hit.best - discount >= scale.related:
                found[loop.id].append(_match(hit, discount, self._background.weights, scale))
        for id, match in self._plain_answers(event):
            found[id].append(match)
        return {id: max(matches, key=lambda match: match.strength) for id, matches in found.items()}

    def _plain_answers(self, event: Event) -> Iterator[tuple[str, Match]]:
        """The sentences of a text or of a task's result that give what a loop asks for, each with its id."""
        if event.kind == "task" and event.ok:
            setting, text = event.text.partition("\n")[0], event.output
        elif event.kind in ("message", *NOTES):
            setting, text = event.output, event.text
        else:
            return
        said = sentences(text)
        for id in sorted(
            {id for term in terms(" ".join([setting, *said])) for id in self._loops_by_term.get(term, ())}
        ):
            watch = self._watches[id]
            for sentence in said if watch.is_open_to(event) else ():
                if found := answers.verdict(watch.loop.question, sentence, setting):
                    rest = "" if found == "answer" else ", among other things"
                    yield id, _citing(event, sentence, f"gives what was asked for{rest}", _PLAIN, found)

    def _hits(self, passage: Passage, meanings: Mapping[str, float]) -> Iterator[_Hit]:
        sharing = {id for term in passage.body for id in self._loops_by_term.get(term, ())}
        for id in sorted(sharing.union(meanings)):
            watch = self._watches[id]
            if not watch.is_open_to(passage.event):
                continue
            similarity = _word_similarity(watch.asked, passage, self._background)
            if meanings:
                similarity = _blended(similarity, meanings[id])
            # Search words are alternatives, so those that are missing do not count against the rest.
            sought = watch.sought & passage.body
            by_search_words = _cosines(sought, passage, self._background.weights) if sought else 0
            if similarity or by_search_words:
                yield _Hit(watch, passage, similarity, max(similarity, by_search_words))


def _blended(by_words: float, by_meaning: float) -> float:
    """Combine similarity by words with similarity by meaning.

    Without a word in common, the meaning has to stand out by itself.
    """
    shifted = by_words + _MEANING_SHARE * (by_meaning - by_words) if by_words else 0
    return max(shifted, by_meaning - _UNRELATED_MEANING)


def _word_similarity(asked: Terms, passage: Passage, background: Background) -> float:
    """A question's similarity to a passage by words, or 0 where they share too little."""
    shared, is_report = asked & passage.body, passage.event.kind in REPORTS
    telling = shared - FILLER
    if not telling or (len(telling) == 1 and not is_report and len(asked - FILLER) > 1):
        return 0
    weights = background.weights
    half = weights.total(asked) / 2
    if is_report:
        enough = len(telling) > 1 or weights.total(telling) >= min(_RARE, half)
    else:
        enough = weights.total(shared) >= half
    return _cosines(asked, passage, weights) if enough else 0


def _cosines(wanted: Terms, passage: Passage, weights: Weights) -> float:
    """The weighted mean of the cosines with a passage's headline and with its body."""
    head, body = (
        weights.total(wanted & said) / math.sqrt(weights.total(wanted) * weights.total(said)) if said else 0
        for said in (passage.head, passage.body)
    )
    return _HEADLINE_SHARE * head + (1 - _HEADLINE_SHARE) * body


def _match(hit: _Hit, discount: float, weights: Weights, scale: ScoreThresholds) -> Match:
    watch, passage, event = hit.watch, hit.passage, hit.passage.event
    found, remark = verdict(
        watch.loop.question, watch.asked, passage, hit.similarity - discount, weights, scale
    )
    shared = (watch.asked - FILLER | watch.sought) & passage.body
    names = spelled(shared, " ".join([watch.loop.question, watch.loop.anchor, *watch.loop.words]))[:6]
    reason = f"shares {', '.join(names)}" if names else "close in meaning"
    reason += remark and f"; {remark}"
    return _citing(event, passage.headline, reason, round(hit.best - discount, 2), found)


def _citing(event: Event, text: str, reason: str, score: float, found: Verdict) -> Match:
    is_prompt = event.kind == "message" and event.speaker != "agent"
    quote = REFERENCE if is_prompt else one_line(text, 160)
    return Match(
        event=event.id, ts=event.ts, kind=event.kind, quote=quote, reason=reason, score=score, verdict=found
    )
