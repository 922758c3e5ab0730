"""Sayings and findings. Both hold pieces of prompts, so they are kept in `local/` and never committed."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

from brain._core.brain import OpenBrain
from brain._core.feed import Bookmark
from brain._features.guidelines.model import Guideline
from brain._senses.text import count

LEDGER, FINDINGS = "sayings", "findings"  # The names of the two notes.
LONGEST_TEXT = 200
MOST_PROMPTS = 50  # Message ids for one guideline: the latest.

# A "rule" says outright that it holds for good. An "unknown" clause is in a language whose grammar we cannot
# read, so that only repetition can speak for it.
Mood = Literal["rule", "order", "remark", "unknown"]
# What came just before a message: the agent ended its turn saying that it was done, or the user stopped it.
After = Literal["done", "rejection", "interruption"]


class Saying(Struct, frozen=True, array_like=True, order=True):
    """One clause of a message that may state a rule. Sayings sort oldest first."""

    ts: datetime
    prompt: str  # The id of its message.
    place: int  # Among the clauses of its message.
    step: int
    session: str
    text: str
    mood: Mood
    weight: float  # 1 for a plain order.
    after: After | None = None
    occasion: str = ""  # As its setting shows it: "When you commit", for "commit and update the docs".


class Ledger(Struct, frozen=True):
    """What is remembered of the user's messages, oldest first. It outlives the activity."""

    sayings: tuple[Saying, ...] = ()
    # For each clause that orders nothing, its message's id and the hashes of its terms. They show which
    # words are the product's own nouns.
    remarks: tuple[tuple[str, str], ...] = ()

    @property
    def prompts(self) -> set[str]:
        return {each.prompt for each in self.sayings} | {id for id, _ in self.remarks}


class Told(Struct, frozen=True):
    """A line of the agent's instructions."""

    file: str
    line: str


class Finding(Struct, frozen=True):
    """A rule that the user repeats, or stated outright."""

    id: str  # That of its guideline, which may not exist yet.
    text: str
    sayings: tuple[Saying, ...]
    quotations: tuple[Saying, ...] = ()  # The sayings that show it best, best first.
    told: Told | None = None  # Where the agent's instructions already say it.

    @property
    def prompts(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(saying.prompt for saying in self.sayings))[-MOST_PROMPTS:]

    @property
    def sessions(self) -> int:
        return len({saying.session for saying in self.sayings})

    @property
    def how_often(self) -> str:
        times = len({saying.prompt for saying in self.sayings})
        return "once" if times == 1 else f"{times} times in {count(self.sessions, 'session')}"


class Findings(Struct, frozen=True):
    """The latest findings, best first, and the state that they were made from."""

    found: tuple[Finding, ...] = ()
    basis: str = ""  # A digest of the instructions, and of whether this machine drafts.
    bookmark: Bookmark = Bookmark()


def findings(brain: OpenBrain) -> dict[str, Finding]:
    """This machine's findings by the id of their guideline, best first."""
    return {each.id: each for each in brain.local.read(FINDINGS, Findings).found}


def is_as_found(guideline: Guideline, finding: Finding | None) -> bool:
    """Whether it is a proposal that still reads as this machine found it: nobody has worded it since."""
    return guideline.is_draft and finding is not None and finding.text == guideline.text
