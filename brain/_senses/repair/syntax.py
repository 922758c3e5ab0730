"""Recognises a small part of the language that bash and zsh share, and refuses all the rest.

`shell/parser.py` makes the best of any text, which suits advice. A rewrite must not rest on a guess.
"""

from __future__ import annotations

import re

QUOTED = "\0"

_PIECE = r"""
    '[^']*'
  | "(?:[^"\\$`]|\\[^\n]|\$(?="|\\\|))*"    # Nothing in it expands.
  | \\[^\n]
  | (?<=/)\([\w.-]+\)(?=/)                  # A folder such as `(admin)`.
  | \[+[\w.-]+\]+
  | [\w@%+=:,./*?~-]
"""
_TOKEN = re.compile(
    rf"""
    (?P<space>[ \t]+(?:\\\n)?)
  | (?P<redirect>2>&1|2?>[ ]?/dev/null)(?![^ \t\n;|&])
  | (?P<operator>&&|[|;\n])
  | (?P<word>(?:{_PIECE})+)(?![^ \t\n;|&])
    """,
    re.VERBOSE,
)


class Word:
    """One argument: where it stands, its value, and that value with each quoted character blanked."""

    def __init__(self, text: str, start: int) -> None:
        self.start, self.end = start, start + len(text)
        self.value = self.bare = ""
        for piece in re.findall(_PIECE, text, re.VERBOSE):
            value = _unquoted(piece)
            self.value += value
            self.bare += value if value == piece else QUOTED * len(value)

    @property
    def is_pattern(self) -> bool:
        return any(mark in self.bare for mark in "*?[(")


class Command:
    """One program with its arguments, and its place in the line."""

    def __init__(self, before: str) -> None:
        self.words: list[Word] = []
        self.redirects: list[str] = []
        self.before, self.after = before, ""  # The operators around it. A line break counts as `;`.
        self.conditional = False  # Whether an `&&` may skip it.


def recognise(line: str) -> list[Command] | None:
    """The commands of a line, or None unless it is all plain words, joined by `&&`, `|`, `;` or lines."""
    commands, at = [Command("")], 0
    if QUOTED in line:
        return None
    while at < len(line):
        if not (token := _TOKEN.match(line, at)):
            return None
        last, text, at = commands[-1], token[0], token.end()
        if token.lastgroup == "word":
            last.words.append(Word(text, token.start()))
        elif token.lastgroup == "redirect":
            last.redirects.append(text)
        elif token.lastgroup == "operator" and last.words:
            last.after = text.replace("\n", ";")
            commands.append(Command(last.after))
            commands[-1].conditional = text == "&&" or (text == "|" and last.conditional)
        elif token.lastgroup == "operator" and (text != "\n" or last.redirects):
            return None
    return _finished(commands)


def _finished(commands: list[Command]) -> list[Command] | None:
    if not commands[-1].words:
        empty = commands.pop()
        if empty.before != ";" or empty.redirects:
            return None
        commands[-1].after = ""
    words = [word for each in commands for word in each.words]
    return commands if all(_has_plain_tilde(word) and word.bare != "noglob" for word in words) else None


def _has_plain_tilde(word: Word) -> bool:
    """Whether any `~` means the home folder or itself. It may also name a user, or exclude from a pattern."""
    rest = word.bare.removeprefix("~/") if word.bare != "~" else ""
    return "~" not in rest or not (word.is_pattern or rest[0] == "~" or "=~" in rest or ":~" in rest)


def _unquoted(piece: str) -> str:
    if piece[0] == '"':
        return re.sub(r'\\(["\\$`])', r"\1", piece[1:-1])
    return piece[1:-1] if piece[0] == "'" else piece.removeprefix("\\")
