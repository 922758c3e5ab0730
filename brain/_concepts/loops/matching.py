"""Find the events that bear on each loop."""

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime

from msgspec import Struct

from brain._concepts.loops.model import Loop, LoopSettings, Match
from brain._concepts.loops.passages import REPORTS, Passage, passages, summary
from brain._concepts.loops.questions import given_words, subject
from brain._concepts.loops.terms import FILLER, Terms, Weights, spelled, terms
from brain._concepts.loops.verdicts import Scale, verdict
from brain._likeness import Rarity
from brain._senses.text import one_line
from brain._store.activity import Event

# How close in meaning each loop (by id) is to each report (by id).
Meanings = Mapping[tuple[str, str], float]

# The shape of the score, fitted together with its thresholds. See docs/loops.md.
_HEADLINE_SHARE = 0.37
_MEANING_SHARE = 0.3
_RIVALRY = 0.5
_CHANCE = 0.05
_MOST_CHANCES = 200

_RARE = math.log(30)  # The weight of a term that is in one text of thirty.
_CHATTER_SHARE = 0.5
_CLOSE_IN_MEANING = 0.45


class Background:
    """The recent activity, which says how surprising a match is."""

    def __init__(self, recent: Sequence[Event]) -> None:
        self.weights = Weights(Rarity(map(summary, recent)))
        self._times = sorted(event.ts for event in recent if event.kind in REPORTS)

    def luck(self, since: datetime, event: Event) -> float:
        """The likeness that chance alone explains. It grows with the number of reports that had a try."""
        tries = bisect_right(self._times, event.ts) - bisect_left(self._times, since)
        return _CHANCE * math.log(
            min(max(tries, 1), _MOST_CHANCES) if event.kind in REPORTS else _MOST_CHANCES
        )


class _Watch(Struct, frozen=True):
    loop: Loop
    asked: Terms  # The question and its anchor.
    sought: Terms  # Search words that the user gave. They find evidence, but never an answer.


class _Hit(Struct, frozen=True):
    watch: _Watch
    passage: Passage
    likeness: float  # To the question.
    best: float  # To the question or to the search words.


def find(
    loops: Sequence[Loop],
    events: Sequence[Event],
    background: Background,
    settings: LoopSettings,
    meanings: Meanings,
) -> dict[str, list[Match]]:
    """Each loop's new evidence, in the order of the events."""
    watches = [_Watch(loop, subject(loop), terms(", ".join(given_words(loop)))) for loop in loops]
    by_words = Scale(settings.related, settings.doubtful, settings.answer)
    by_meaning = Scale(settings.semantic_related, settings.semantic_doubtful, settings.semantic_answer)
    found = defaultdict(list)
    for event in events:
        hits = list(_hits(watches, event, background.weights, meanings))
        strongest = max((hit.best for hit in hits), default=0)
        by_loop = defaultdict(list)
        for hit in hits:
            # An event that fits another loop better is probably about that one.
            discount = _RIVALRY * (strongest - hit.best) + background.luck(hit.watch.loop.opened_at, event)
            scale = by_meaning if (hit.watch.loop.id, event.id) in meanings else by_words
            if hit.best - discount >= scale.related:
                by_loop[hit.watch.loop.id].append(_match(hit, discount, background.weights, scale))
        for id, matches in by_loop.items():
            found[id].append(max(matches, key=lambda match: match.strength))
    return found


def _hits(watches: Sequence[_Watch], event: Event, weights: Weights, meanings: Meanings) -> Iterator[_Hit]:
    watching = [
        w for w in watches if event.ts >= w.loop.opened_at and not {event.id, event.ref} & {*w.loop.ruled_out}
    ]
    for passage in passages(event) if watching else ():
        for watch in watching:
            meaning = meanings.get((watch.loop.id, event.id))
            if (
                meaning is None
                and watch.asked.isdisjoint(passage.body)
                and watch.sought.isdisjoint(passage.body)
            ):
                continue
            likeness = _likeness(watch.asked, passage, weights)
            if meaning is not None and (likeness or meaning >= _CLOSE_IN_MEANING):
                likeness += _MEANING_SHARE * (meaning - likeness)
            if best := max(likeness, _sought(watch.sought, passage, weights)):
                yield _Hit(watch, passage, likeness, best)


def _likeness(wanted: Terms, passage: Passage, weights: Weights) -> float:
    """The cosine with the headline and with the whole, or nothing where what they share is too little."""
    shared = wanted & passage.body
    telling = shared - FILLER
    if not telling:
        return 0
    whole, found = weights.total(wanted), weights.total(shared)
    if passage.event.kind in REPORTS:
        enough = len(telling) > 1 or weights.total(telling) >= min(_RARE, whole / 2)
    else:
        enough = found >= _CHATTER_SHARE * whole and len(telling) >= min(2, len(wanted - FILLER))
    return _cosines(wanted, passage, weights) if enough else 0


def _sought(sought: Terms, passage: Passage, weights: Weights) -> float:
    """Search words are alternatives, so those that are missing do not count against the rest."""
    shared = sought & passage.body
    return _cosines(shared, passage, weights) if shared else 0


def _cosines(wanted: Terms, passage: Passage, weights: Weights) -> float:
    head, body = (
        weights.total(wanted & said) / math.sqrt(weights.total(wanted) * weights.total(said)) if said else 0
        for said in (passage.head, passage.body)
    )
    return _HEADLINE_SHARE * head + (1 - _HEADLINE_SHARE) * body


def _match(hit: _Hit, discount: float, weights: Weights, scale: Scale) -> Match:
    watch, passage, event = hit.watch, hit.passage, hit.passage.event
    found, remark = verdict(
        watch.loop.question, watch.asked, passage, hit.likeness - discount, weights, scale
    )
    shared = (watch.asked - FILLER | watch.sought) & passage.body
    names = spelled(shared, " ".join([watch.loop.question, watch.loop.anchor, *watch.loop.words]))[:6]
    reason = f"shares {', '.join(names)}" if names else "close in meaning"
    return Match(
        event=event.id,
        ts=event.ts,
        kind=event.kind,
        quote=one_line(passage.headline, 160),
        reason=f"{reason}; {remark}" if remark else reason,
        score=round(hit.best - discount, 2),
        verdict=found,
    )
