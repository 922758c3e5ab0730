"""A loop, its evidence and its settings."""

from datetime import timedelta
from typing import Annotated, Literal

from msgspec import Meta, Struct

from brain._core.settings import Settings, about
from brain._senses import clock
from brain._store.collection import Collection, Time
from brain._store.layout import Keyed
from brain._store.mutation import Fields
from brain._text.embeddings import DEFAULT_MODEL

Verdict = Literal["related", "doubtful", "answer"]
State = Literal["open", "resonant", "closed", "merged", "archived"]

REFERENCE = "(a prompt)"  # In place of a quote, since a prompt's words must stay in `local/`.


class Match(Struct, frozen=True, kw_only=True):
    """One event that bears on a loop. It holds a quote because events are not kept for long."""

    event: str
    ts: Time
    kind: str
    quote: str
    reason: str
    score: float
    verdict: Verdict

    @property
    def strength(self) -> tuple[bool, bool, float]:
        return self.verdict == "answer", self.verdict == "doubtful", self.score


class Loop(Struct, frozen=True, kw_only=True):
    """An open question that watches the activity for its answer."""

    id: str
    question: str
    state: State = "open"
    anchor: str = ""
    words: tuple[str, ...] = ()
    opened_at: Time
    renewed_at: Time  # When it last resonated, or was asked for.
    expires_at: Time
    deadline: bool = False  # The user chose the expiry, so it goes by the calendar alone.
    evidence: tuple[str, ...] = ()  # The events of `matches`.
    matches: tuple[Match, ...] = ()  # The strongest first.
    ruled_out: tuple[str, ...] = ()
    also_asked: tuple[str, ...] = ()
    ended_at: Time | None = None
    resolved_by: str | None = None
    answer: str | None = None
    merged_into: str | None = None

    @property
    def is_live(self) -> bool:
        return self.state in ("open", "resonant")

    @property
    def doubtful(self) -> Match | None:
        """The likeliest answer that the rules would not accept."""
        return next((match for match in self.matches if self.is_live and match.verdict == "doubtful"), None)


class ScoreThresholds(Struct, frozen=True):
    """The scores from which an event is evidence, a possible answer, and an answer."""

    related: float
    doubtful: float
    answer: float


class LoopSettings(Settings, frozen=True):
    section = "loops"
    life_days: Annotated[float, about("A new loop's life, which each resonance renews", most=3650)] = 7
    quiet_days: Annotated[int, about("Active days without resonance that archive a loop", least=1)] = 5
    news_days: Annotated[float, about("How long an answered loop stays in the briefing", most=3650)] = 2
    evidence_per_kind: Annotated[int, about("Best matches kept from each kind of event", least=1)] = 2
    # Chosen on the loop benchmark: evidence at under one wrong piece for two loops, and answers at 19 right
    # in 20. Embeddings lift every score by about 0.06, so their thresholds are that much higher.
    related: Annotated[float, about("Score from which an event is evidence", most=1)] = 0.07
    doubtful: Annotated[float, about("Score from which evidence might be the answer", most=1)] = 0.25
    answer: Annotated[float, about("Score from which evidence can close a loop", most=1)] = 0.32
    same: Annotated[float, about("Likeness from which two questions are one", most=1)] = 0.85
    semantic_model: Annotated[
        str, Meta(description="The model that the next three scores were calibrated on; others go unused")
    ] = DEFAULT_MODEL
    semantic_related: Annotated[float, about("`related`, with embeddings", most=1)] = 0.13
    semantic_doubtful: Annotated[float, about("`doubtful`, with embeddings", most=1)] = 0.31
    semantic_answer: Annotated[float, about("`answer`, with embeddings", most=1)] = 0.37

    def scale(self, *, by_meaning: bool) -> ScoreThresholds:
        if by_meaning:
            return ScoreThresholds(self.semantic_related, self.semantic_doubtful, self.semantic_answer)
        return ScoreThresholds(self.related, self.doubtful, self.answer)


def _adopt(fields: Fields) -> Fields:
    """Give a loop that was written by hand its times, so that it needs only its question."""
    now = clock.now()
    times = {
        "opened_at": now,
        "renewed_at": now,
        "expires_at": now + timedelta(days=LoopSettings().life_days),
    }
    return {key: clock.iso(time) for key, time in times.items()} | fields


LOOPS = Collection(
    name="loops",
    noun="loop",
    type=Loop,
    layout=Keyed("loops"),
    file="loops/loops.json",
    archive="loops/loops.archive.json",
    finished=("closed", "merged", "archived"),
    kept=("evidence", "matches", "renewed_at"),
    routine=("renew",),
    adopt=_adopt,
)
