"""An episode as it is offered, as its file holds it, and as the log knows it."""

import re
from datetime import datetime
from typing import Annotated, Literal

from msgspec import Struct

from brain._senses.events import digest
from brain._store.collection import Collection, Time
from brain._store.settings import Settings, about

FOLDER = "memory/episodes"
TEXT_LIMIT = 1_000_000
FIELD_LIMIT = 500
FRONT_MATTER = r"(?s)--- {0,80}\n(\s{0,80}[\w-]{1,80}:.{0,4000}?)\n--- {0,80}(?:\n|$)"
NOTE_SUFFIXES = (".md", ".markdown", ".txt")
TYPED = "statement"  # The source of an episode that is only a statement's own wording.


class RecallSettings(Settings, frozen=True):
    section = "recall"
    limit: Annotated[int, about("Hits in one answer, at most", least=1)] = 10
    tokens: Annotated[int, about("Budget of one answer, at four characters a token", least=1)] = 3000


class Draft(Struct, frozen=True, kw_only=True):
    """An episode to be. Without an `id` it gets one from its content."""

    text: str
    id: str = ""
    ts: datetime | None = None
    session: str = ""
    speaker: str = ""
    agent: str = ""
    source: str = ""
    labels: tuple[str, ...] = ()
    given_labels: tuple[str, ...] = ()  # From the user, and not from the source.
    saved_at: datetime | None = None  # Stands in for `ts`, but saving a file again does not change it.


class Episode(Struct, frozen=True, kw_only=True, omit_defaults=True, rename="camel", gc=False):
    """A piece of source text, kept whole."""

    id: str
    ts: Time
    session: str = ""
    speaker: str = ""
    agent: str = ""
    source: str = ""
    labels: tuple[str, ...] = ()
    given_labels: tuple[str, ...] = ()  # Those of its labels that the user gave. A new version keeps them.
    text: str
    recorded_at: Time
    hash: str

    def digest(self, *, dated: bool) -> str:
        """What `hash` should be. The time counts only if the source gave it, or each reading would differ."""
        ts = self.ts if dated else None
        return digest(self.text, ts, self.session, self.speaker, self.agent, sorted(self.labels))

    @property
    def is_note(self) -> bool:
        return self.source.lower().endswith(NOTE_SUFFIXES)

    @property
    def body(self) -> str:
        """The text without a note's front matter."""
        if self.text.startswith("---") and (front := re.match(FRONT_MATTER, self.text)):
            return self.text[front.end() :].strip() or self.text
        return self.text


class Entry(Struct, frozen=True, omit_defaults=True, gc=False):
    """What the log says of an episode: which of its lines counts, if any."""

    id: str
    hash: str
    state: Literal["kept", "forgotten", "archived"] = "kept"
    texts: tuple[str, ...] = ()  # Hashes of the forgotten texts, to know them under another name.


EPISODES = Collection(
    name="episodes", noun="episode", type=Entry, finished=("forgotten", "archived"), routine=("remember",)
)
