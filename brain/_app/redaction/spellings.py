"""Finding one text however the brain spelled it: in any case, escaped, cut short or made into an id."""

import re
from html.entities import codepoint2name

from brain._senses.errors import InputError
from brain._store.staging import MARK

SHORTEST = 6
LONGEST = 16_000
_PIECE = 5  # Less than this at a cut is as likely to be some other text.
_SENTENCE = 12  # Letters.
_MOST_SENTENCES = 30


class Spellings:
    def __init__(self, text: str) -> None:
        self.text = text = " ".join(text.split()).lower()
        if not SHORTEST <= len(text) <= LONGEST or not any(map(str.isalnum, text)):
            raise InputError(
                f"The text must have {SHORTEST} to {LONGEST:,} characters, and a letter or digit.\n"
                "A shorter one would hit other words: give it together with the word beside it."
            )
        runs = re.findall("[a-z0-9]+", text)
        self._letters = "".join(runs)
        self._longest_run = max(runs, key=len, default="").encode()
        is_sluggable = len(self._letters) >= SHORTEST
        slug = "-?".join(self._letters) if is_sluggable else "(?!)"
        head = "-?".join(self._letters[:_PIECE]) if is_sluggable else "(?!)"
        rest = f"[^…]{{0,{len(text)}}}"
        self._whole = re.compile(f"{''.join(map(_character, text))}|{slug}", re.IGNORECASE)
        self._head = re.compile(rf"{re.escape(text[:_PIECE])}{rest}?(?=…|\n\[…)", re.IGNORECASE)
        self._tail = re.compile(rf"(?<=…\]\n){rest}?{re.escape(text[-_PIECE:])}", re.IGNORECASE)
        self._head_in_id = re.compile(rf"{head}[a-z0-9-]{{0,80}}(?=-[0-9a-f]{{4}}\b)")

    def is_in(self, data: bytes) -> bool:
        """Whether the whole text is in a file of any kind. Dropping zero bytes finds it in UTF-16 too."""
        data = data.replace(b"\0", b"")
        return self._longest_run in data.lower() and bool(self._whole.search(data.decode(errors="replace")))

    def sentences(self) -> dict[int, "Spellings"]:
        """The longer sentences of a text that has several, by their number."""
        parts = re.split(r"[.!?] |\u3002", self.text.rstrip(".!?\u3002"))[:_MOST_SENTENCES]
        long = {
            number: each for number, each in enumerate(parts, 1) if len(re.findall(r"\w", each)) >= _SENTENCE
        }
        return {number: Spellings(each) for number, each in long.items()} if len(parts) > 1 else {}

    def may_be_in(self, line: str) -> bool:
        """Whether a line of JSON is worth decoding."""
        return "…" in line or "\\u" in line or bool(self._whole.search(line) or self._head_in_id.search(line))

    def removed_from(self, text: str) -> str:
        mark = MARK.lower() if re.fullmatch(r"[a-z0-9:._-]+", text) else MARK  # Ids are in lower case.
        text = self._head_in_id.sub(self._without_head, self._whole.sub(mark, text))
        if "…" in text:
            text = self._head.sub(lambda cut: MARK if self.text.startswith(cut[0].lower()) else cut[0], text)
            text = self._tail.sub(lambda cut: MARK if self.text.endswith(cut[0].lower()) else cut[0], text)
        return text

    def _without_head(self, id: re.Match[str]) -> str:
        """An id holds the first words of its subject, then perhaps its kind, then a short hash."""
        for words in (id[0], id[0].rpartition("-")[0]):
            letters = words.replace("-", "")
            if len(letters) >= _PIECE and self._letters.startswith(letters):
                return MARK.lower() + id[0].removeprefix(words)
        return id[0]


def _character(character: str) -> str:
    """A pattern for it as it is, and as JSON, a shell, a URL or HTML would escape it."""
    if character.isascii() and character.isalnum():
        return character
    if character == " ":
        return r"(?:\s|\\{1,4}[nrt ]|%20|\+)+"
    spellings = [rf"\\{{0,7}}{re.escape(character)}", *(["'\\\\*\"'\\\\*\"'"] if character == "'" else [])]
    for each in dict.fromkeys(character + character.upper()):
        units, code = each.encode("utf-16-be", "surrogatepass").hex(" ", 2).split(), ord(each)
        spellings += [
            "".join(rf"\\{{1,4}}u{unit}" for unit in units),
            "".join(f"%{byte:02x}" for byte in each.encode(errors="surrogatepass")),
            f"&(?:#{code}|#x{code:x}|{codepoint2name.get(code, 'apos')});",
        ]
    return f"(?:{'|'.join(reversed(spellings))})"
