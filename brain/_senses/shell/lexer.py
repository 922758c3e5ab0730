"""Splits shell text into simple commands and their words. Any text is accepted, in linear time."""

from __future__ import annotations

import re
from functools import lru_cache

QUOTED = "\0"  # stands for each quoted character in a bare word
OPAQUE = "$(…)"  # stands for what a substitution would print

_MAX_CHARS = 50_000
_MAX_DEPTH = 20

_TOKEN = re.compile(
    r"(?:[ \t\r]|[\\`]\r?\n)*+(?:#.*)?(?:"
    r"(?P<redirect>\d?(?:<<<|<<-?|&>>?|[<>]&|>[>|]?|<)(?!\())"
    r"|(?P<operator>&&|\|[|&]?|[;&\n()])"
    r"|(?P<plain>[^ \t\r\n'\"\\$`;&|<>()]++)(?![^ \t\r\n;&|<>)])"
    r")?"
)
_UNQUOTED = re.compile(r"[^ \t\r\n'\"\\$`;&|<>()]+")
_IN_QUOTES = re.compile(r'[^"\\$`]+')
_ESCAPED = r"(?s)'((?:[^'\\]|\\.)*+)'?"  # In `$'…'` a backslash can escape the quote.


class SimpleCommand:
    """A simple command: the words between two operators, less redirections."""

    __slots__ = (
        "after",
        "bare",
        "before",
        "closes",
        "continued",
        "depth",
        "document",
        "files",
        "redirects",
        "substituted",
        "text",
        "words",
    )

    def __init__(self, before: str, depth: int, substituted: bool) -> None:
        self.words: list[str] = []  # as the program receives them, before any expansion
        self.bare: list[str] = []  # the same, with what was quoted blanked out
        self.files: list[str] = []  # what it redirects to or from
        self.redirects: list[tuple[str, str]] = []  # each operator with its target, such as 2>& and 1
        self.text = ""  # as typed, up to its last word
        self.document = ""  # its here-document
        self.continued = False  # whether a backslash joins its lines
        self.before = before
        self.after = ""
        self.depth = depth  # how many subshells it is in
        self.closes = 0  # how many of them end with it
        self.substituted = substituted


@lru_cache(maxsize=1024)  # Lessons, insights and reflection each read a tick's commands.
def split(text: str) -> list[SimpleCommand]:
    """The simple commands of a shell text. The result is cached, so callers must not change it."""
    scanner = _Scanner(text[:_MAX_CHARS])
    scanner.commands(depth=0, substituted=False)
    if scanner.simples and scanner.simples[-1].after == ";":
        scanner.simples[-1].after = ""
    return scanner.simples


class _Scanner:
    def __init__(self, text: str) -> None:
        self.text = text
        self.at = 0
        self.simples: list[SimpleCommand] = []
        self.documents: list[tuple[SimpleCommand, str]] = []  # here-documents that begin on the next line

    def commands(self, depth: int, substituted: bool) -> None:
        """Reads to the end of the text, or to the bracket that closes this subshell."""
        first, before = len(self.simples), ""
        while self.at < len(self.text):
            simple = SimpleCommand(before, depth, substituted)
            operator = self._simple(simple)
            if simple.words:
                self.simples.append(simple)
            if operator == "(" and depth < _MAX_DEPTH:
                self.commands(depth + 1, substituted)
            elif operator == ")" and depth:
                self._close(first)
                return
            elif operator and len(self.simples) > first and not self.simples[-1].after:
                before = self.simples[-1].after = {"\n": ";", "|&": "|"}.get(operator, operator)

    def _close(self, first: int) -> None:
        if len(self.simples) > first:
            self.simples[-1].closes += 1
            self.simples[-1].after = ""

    def _simple(self, simple: SimpleCommand) -> str:
        """Fills in one simple command, and returns the operator that ends it."""
        opened = start = end = self.at
        redirect = operator = ""
        while not operator and (token := _TOKEN.match(self.text, self.at)):
            self.at = token.end()
            if token["redirect"]:
                redirect = token["redirect"]
            elif token["operator"] or (self.at >= len(self.text) and not token["plain"]):
                operator = token["operator"] or "end"
            else:
                began = token.start("plain") if token["plain"] else self.at
                word, bare = (token["plain"],) * 2 if token["plain"] else self._word(simple.depth)
                if redirect in ("<<", "<<-"):
                    self.documents.append((simple, word))
                elif redirect:
                    simple.redirects.append((redirect, word))
                    simple.files += [] if redirect.endswith(("&", "<<<")) else [word]
                else:
                    start, end = start if simple.words else began, self.at
                    simple.words.append(word)
                    simple.bare.append(bare)
                redirect = ""
        simple.text = self.text[start:end]
        simple.continued = "\\\n" in self.text[opened : self.at]
        if operator == "\n":
            self._read_documents()
        return "" if operator == "end" else operator

    def _read_documents(self) -> None:
        for simple, delimiter in self.documents:
            start = self.at
            while self.at < len(self.text) and self._until("\n").strip() != delimiter:
                pass
            simple.document = self.text[start : self.at]
        self.documents.clear()

    def _word(self, depth: int) -> tuple[str, str]:
        word, bare = [], []
        while self.at < len(self.text):
            if plain := _UNQUOTED.match(self.text, self.at):
                self.at = plain.end()
                word.append(plain[0])
                bare.append(plain[0])
            elif self.text[self.at] == "(" and bare and bare[-1].endswith("/"):  # as in app/(admin)/
                word.append(f"{self._until(')')})")
                bare.append(word[-1])
            elif self.text[self.at] in "'\"\\$`" or self.text.startswith(("<(", ">("), self.at):
                word.append(self._special(depth, in_quotes=False))
                bare.append(QUOTED * len(word[-1]))
            else:
                break
        return "".join(word), "".join(bare)

    def _special(self, depth: int, in_quotes: bool) -> str:
        """Reads one quotation, escape or expansion."""
        mark, following = self.text[self.at], self.text[self.at + 1 : self.at + 2]
        self.at += 1
        if mark == "'":
            return self._until("'")
        if mark == '"':
            return self._quotation(depth)
        if mark == "`":
            return f"`{self._until('`')}`"
        if mark == "\\":
            return self._escape(following, in_quotes)
        if self.text.startswith("((", self.at):
            self._until("))")
            return OPAQUE
        if following == "(" and depth < _MAX_DEPTH:
            self.at += 1
            self.commands(depth + 1, substituted=True)
            return OPAQUE
        if following == "'" and not in_quotes and (quoted := re.compile(_ESCAPED).match(self.text, self.at)):
            self.at = quoted.end()
            return mark + quoted[1]
        if following == "{":
            return f"${self._until('}')}}}"
        if following in ("?", "*", "#"):
            self.at += 1
            return mark + following
        return mark

    def _escape(self, following: str, in_quotes: bool) -> str:
        # Before a letter, a backslash is far more often a Windows path than an escape.
        if following.isalnum() or (in_quotes and following not in '"\\$`\n'):
            return "\\"
        self.at += 1
        return "" if following == "\n" else following

    def _quotation(self, depth: int) -> str:
        pieces = []
        while self.at < len(self.text) and self.text[self.at] != '"':
            if plain := _IN_QUOTES.match(self.text, self.at):
                self.at = plain.end()
                pieces.append(plain[0])
            else:
                pieces.append(self._special(depth, in_quotes=True))
        self.at += 1
        return "".join(pieces)

    def _until(self, closer: str) -> str:
        end = self.text.find(closer, self.at)
        end = len(self.text) if end < 0 else end
        piece, self.at = self.text[self.at : end], end + len(closer)
        return piece
