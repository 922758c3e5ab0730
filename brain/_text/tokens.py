"""Turn a text into the words that are compared."""

import re
import unicodedata
from _thread import get_ident
from functools import lru_cache
from itertools import chain

import Stemmer

_STOP_WORDS = """
    a about after again all also am an and any are aren as at be because been before being both but by can
    cannot could couldn d did didn do does doesn doing don each for from had hadn has hasn have haven having
    he her here hers him his how i if in into is isn it its itself just ll m may me might more most must my
    no nor not of on once or other our ours re s same shall she should shouldn so some such t than that the
    their theirs them then there these they this those through to too until us ve very was wasn we were
    weren what when where whether which while who whom whose why will with won would wouldn you your yours
"""
STOP_WORDS = frozenset(_STOP_WORDS.split())

# Patterns for other scripts take milliseconds to compile, so that waits until a text needs them.
_ACCENT = "[\u0300-\u036f]"
# Letters whose stroke is part of the character, so that Unicode cannot take it off.
_STROKED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
# Thai, kana and Han are written without spaces.
_UNSPACED = "([\u0e01-\u0e4e]+|[\u3041-\u3096]+|[\u30a1-\u30fa\u30fc]+|[\u3005\u3400-\u9fff]+)"
# Korean has spaces, but joins particles and endings to its nouns, and to foreign words too.
_HANGUL = "([\uac00-\ud7a3]+)"
_SURE_PARTICLES = "에서 에게 한테 으로 부터 까지 처럼 보다 은 는 을 를 에"
# These also end many a noun, so they are not taken off a word of two syllables.
_OTHER_ENDINGS = """
    합니다 했습니다 입니다 됩니다 이에요 했어요 하세요 한다 했다 하다 해요 하기 하고 하지 해야 된다 됐다
    이다 예요 이랑 께서 마다 이나 이 가 의 와 과 도 만 로 랑 께 들 하 할 한
"""
_KOREAN_ENDING = (
    rf"(?:(?<=.)(?:{'|'.join(_SURE_PARTICLES.split())})|(?<=..)(?:{'|'.join(_OTHER_ENDINGS.split())}))$"
)
# The vowel signs of Indic scripts and Thai are not letters to `\w`.
_TOKEN = "[\\w\u0900-\u0963\u0966-\u0e4e]+"
# readFile, utf8Decoder and HTTPServer have a joint; URLs and IPv6 have none.
_JOINT = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z0-9])(?=[A-Z][a-z]{2})")
_PHRASES = "time out, log out, set up, clean up, start up, sign up, roll back, fall back, shut down"
_COMPOUNDS = {phrase.replace(" ", ""): phrase.split() for phrase in _PHRASES.split(", ")}
_LONGEST_WORD = 64
_PLAIN = re.compile(f"[a-z]{{1,{_LONGEST_WORD}}}")
_REMEMBERED = 50_000
_PIECE = 1000  # Normalising takes quadratic time on a long run of marks.


def words(text: str) -> list[str]:
    """The stems of a text, in order and with repeats, without stop words."""
    return [word for token in tokens(text) for word in stems(token)]


def stemmed(texts: list[str], known: dict[str, str]) -> list[str]:
    """`words` of many texts, joined by spaces. `known` keeps the stems of the runs between spaces."""
    if len(known) > _REMEMBERED:
        known.clear()
    split = [text.split() for text in texts]
    new = {*chain.from_iterable(split)}.difference(known)
    plain = [*filter(_PLAIN.fullmatch, new - STOP_WORDS)]  # One call stems these, in a tenth of the time.
    known |= zip(plain, _stemmer(get_ident()).stemWords(plain), strict=True)
    others = new.difference(plain).union(run for run in plain if known[run] in _COMPOUNDS)
    known |= {run: " ".join(words(run)) for run in others}
    return [" ".join(map(known.__getitem__, runs)) for runs in split]


def tokens(text: str) -> list[str]:
    """The words and identifiers of a text as they were written, less their accents."""
    if text.isascii():
        return re.findall(r"\w+", text)
    text = "".join(_unaccented(text[at : at + _PIECE]) for at in range(0, len(text), _PIECE))
    return re.findall(_TOKEN, re.sub(_HANGUL, r" \1 ", re.sub(_UNSPACED, r" \1 ", text)))


@lru_cache(maxsize=_REMEMBERED)
def stems(token: str) -> tuple[str, ...]:
    """The stems of one token. `WebSocket` gives its parts and itself, to match both other spellings."""
    if token.isascii() and token.isalpha() and token[1:].islower():  # Most are, and have no parts.
        if (word := token.lower()[:_LONGEST_WORD]) in STOP_WORDS:
            return ()
        stem = _stemmer(get_ident()).stemWord(word)
        return (*_COMPOUNDS.get(stem, ()), stem)
    if not token.isascii() and re.match(_UNSPACED, token):
        return _pairs(token)
    if not token.isascii() and re.match(_HANGUL, token):
        return _korean_stem(token[:_LONGEST_WORD])
    parts: list[str] = []
    for name in token.split("_"):
        pieces = _JOINT.split(name)
        parts += [*pieces, name] if len(pieces) > 1 else pieces
    folded = (part.casefold().translate(_STROKED)[:_LONGEST_WORD] for part in parts)
    found = _stemmer(get_ident()).stemWords([word for word in folded if word and word not in STOP_WORDS])
    return tuple(word for stem in found for word in (*_COMPOUNDS.get(stem, ()), stem))


@lru_cache(maxsize=8)
def _stemmer(thread: int) -> Stemmer.Stemmer:
    """One for each thread, since they must not be shared."""
    return Stemmer.Stemmer("english", 0)


def _unaccented(text: str) -> str:
    return unicodedata.normalize("NFC", re.sub(_ACCENT, "", unicodedata.normalize("NFKD", text)))


def _korean_stem(word: str) -> tuple[str, ...]:
    """A word without its particles and endings, or nothing for a particle alone."""
    if word in _SURE_PARTICLES.split() or word in _OTHER_ENDINGS.split():
        return ()
    while ending := re.search(_KOREAN_ENDING, word):
        word = word[: ending.start()]
    return (word,)


def _pairs(run: str) -> tuple[str, ...]:
    """The overlapping pairs of characters in unspaced text.

    They stand in for words that only a dictionary could find.
    """
    if len(run) == 1:
        is_particle = "\u3041" <= run <= "\u3096"
        return () if is_particle else (run,)
    return tuple(run[at : at + 2] for at in range(len(run) - 1))
