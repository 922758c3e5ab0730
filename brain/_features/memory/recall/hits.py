"""What recall answers with, and how that is fitted into a budget."""

import re
from collections.abc import Collection, Iterable
from datetime import datetime

from msgspec import Struct
from msgspec.structs import replace

from brain._senses.text import CHARACTERS_A_TOKEN, one_line
from brain._text.tokens import words

EXCERPT = 600
_PIECE = re.compile(r"[^\n.?!。]{1,200}[.?!。]*")
_SEARCHED = 200_000  # How far into a text its best passage is looked for.


class Earlier(Struct, frozen=True):
    """A statement that a later one has superseded."""

    id: str
    text: str
    object: str
    valid_at: datetime
    invalid_at: datetime | None


class Hit(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One thing that was found. As a string, it is its text and a line that cites it."""

    kind: str  # "episode", "statement", "summary", or the word for a thing learned, such as "lesson".
    id: str
    text: str
    ts: datetime | None = None  # When an episode happened, or a statement became true.
    speaker: str = ""  # Or who asserted the statement.
    session: str = ""
    source: str = ""
    labels: tuple[str, ...] = ()
    caveat: str = ""
    aspect: str = ""
    episode: str = ""
    confirmed: bool | None = None
    invalid_at: datetime | None = None
    before: tuple[Earlier, ...] = ()  # The latest first.

    def __str__(self) -> str:
        body = self._story() if self.kind == "statement" else self.text
        caveat = [f"  ({self.caveat})"] if self.caveat else []
        # Indented, so that a text cannot pass for another hit.
        return "\n".join(["- " + re.sub(r"\n+", "\n  ", body), *caveat, f"  [{self._citation()}]"])

    def _story(self) -> str:
        story = self.text.rstrip(".")
        if self.ts and self.invalid_at:
            story += f" (from {day(self.ts)} to {day(self.invalid_at)})"
        elif self.ts:
            story += f" ({'' if self.aspect in ('decision', 'event') else 'since '}{day(self.ts)})"
        for earlier in self.before:
            story += (
                f", before that {earlier.object or earlier.text.rstrip('.')} (from {day(earlier.valid_at)})"
            )
        return story

    def _citation(self) -> str:
        if self.kind == "statement":
            asserter = f"{self.speaker}, {'confirmed' if self.confirmed else 'unconfirmed'}"
            parts = [
                f"{self.aspect} {self.id}",
                asserter,
                self.episode and f"episode {self.episode}",
                self.source,
            ]
        else:
            parts = [
                f"{self.kind} {self.id}".strip(),
                day(self.ts) if self.ts else "",
                self.speaker,
                self.source,
            ]
        return " · ".join(filter(None, parts))


def day(when: datetime) -> str:
    return f"{when.day} {when:%b %Y}"


def excerpt(text: str, terms: Collection[str], size: int = EXCERPT) -> str:
    """The passage of a long text that holds the most terms."""
    if len(text) <= size:
        return text
    pieces = [
        (m.start(), m.end(), {*words(m[0])}.intersection(terms)) for m in _PIECE.finditer(text, 0, _SEARCHED)
    ]
    matching = [piece for piece in pieces if piece[2]]

    def richness(at: int) -> int:
        within = (found for _, end, found in matching[at : at + 20] if end <= matching[at][0] + size)
        return len(matching[at][2].union(*within))

    start = matching[max(range(len(matching)), key=richness)][0] if matching else 0
    start = next((begin for begin, _, _ in pieces if begin >= min(start, len(text) - size)), start)
    passage = text[start : start + size].strip()
    if start + size < len(text):
        ends_in_a_word = " " in passage[-40:]
        passage = passage.rsplit(maxsplit=1)[0] + " …" if ends_in_a_word else passage + "…"
    return f"… {passage}" if text[:start].strip("\n.?!") else passage


def fitted(hits: Iterable[Hit], limit: int, tokens: int) -> list[Hit]:
    """The best hits that fit, whole. Only the very best is cut short rather than left out."""
    chosen, room = list[Hit](), tokens * CHARACTERS_A_TOKEN
    for hit in hits:
        excess = len(str(hit)) + 1 - room
        if not chosen and excess > 0:
            hit = replace(hit, text=one_line(hit.text, max(len(hit.text) - excess, 1)))
        room -= len(str(hit)) + 1
        if len(chosen) == limit or room < 0:
            break
        chosen.append(hit)
    return chosen
