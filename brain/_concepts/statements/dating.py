"""When a statement's own wording says that it became true."""

import re
from datetime import datetime, timedelta

from brain._senses import periods

_BEGINNINGS = {"since", "as of", "from", "starting", "effective"}
_PAST_TENSE = re.compile(
    r"\b(?:\w{2,20}[^e\W]ed|agreed|was|were|went|became|began|broke|chose|left|met|took|made|got|had)\b",
    re.IGNORECASE,
)
_PLAN = re.compile(r"\b(?:will|due|deadline|expir|schedul|plann|expect|postpon)", re.IGNORECASE)
_HALF_A_YEAR = timedelta(183)


def valid_at(text: str, said_at: datetime) -> datetime | None:
    """The start that the text names. A deadline or a plan has a date too, but that is not when it began."""
    tells_the_past = _PAST_TENSE.search(text) and not _PLAN.search(text)
    for period in periods.find(text, said_at):
        if period.cue in _BEGINNINGS:
            return _beginning(text, period, said_at)
        if tells_the_past and period.cue in ("", "on", "in") and period.start <= said_at:
            return _start(period, said_at)
    return None


def _beginning(text: str, period: periods.Period, said_at: datetime) -> datetime:
    """Only "since" always looks back: in December, "from 1 January" is next month."""
    words = text[slice(*period.place)]
    is_yearless_date = not re.search(r"\d{4}|ago|last|past|this", words, re.IGNORECASE)
    if period.cue != "since" and is_yearless_date and said_at - period.start > _HALF_A_YEAR:
        return next(iter(periods.find(words, said_at + _HALF_A_YEAR)), period).start
    return _start(period, said_at)


def _start(period: periods.Period, said_at: datetime) -> datetime:
    """What changed today comes after what was said earlier today."""
    return said_at if period.start.date() == said_at.date() else period.start
