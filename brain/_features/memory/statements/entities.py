"""Which names stand for one entity."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache

_JOINT = re.compile(r"(?<=[a-z])(?=[A-Z])")
# C, C++ and C# differ, and so do 1.10 and 11.0.
_WORD = re.compile(r"\d+(?:\.\d+)+|[^\s_.,:;!?'’\"`()/@-]+")
_DIGIT = re.compile(r"\d")
_SURNAME_FIRST = re.compile(r"([^\s,]+), ([^\s,]+)")
_LONGEST_NAME = 5  # Words.
_TITLES = {"the", "dr", "mr", "mrs", "ms", "prof"}
# Words that name a kind of thing, and so no thing in particular.
_KINDS = {"api", "app", "client", "cluster", "database", "db", "project", "repo", "server", "service", "team"}


@lru_cache(maxsize=20_000)
def parts(name: str) -> tuple[str, ...]:
    """The words of a name, whatever its case, accents and separators."""
    if turned := _SURNAME_FIRST.fullmatch(name):
        name = f"{turned[2]} {turned[1]}"
    if not name.isascii():
        name = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name))
    words = _WORD.findall(_JOINT.sub(" ", name).casefold())
    return tuple(words[1:] if len(words) > 1 and words[0] in _TITLES else words)


def key(name: str) -> str:
    """A name's normal form, which all its spellings share."""
    return "".join(parts(name)) or name.strip()


class Entities:
    """Resolves names, short forms and aliases to entities.

    `aliases` maps keys by hand; one that maps to itself stands alone.
    """

    def __init__(self, names: Iterable[str], aliases: Mapping[str, str]) -> None:
        self._aliases = aliases
        self._resolved: dict[str, str] = {}
        self._parts: dict[str, tuple[str, ...]] = {}
        for name in names:
            self._parts[key(name)] = max(self._parts.get(key(name), ()), parts(name), key=len)
        self._longer: dict[tuple[str, ...], set[str]] = defaultdict(set)
        for known, words in self._parts.items():
            for short in _short_forms(words):
                self._longer[short].add(known)

    def of(self, name: str) -> str:
        """The key of the entity that a name stands for."""
        if name not in self._resolved:
            fitting = self.fitting(name)
            self._resolved[name] = fitting.pop() if len(fitting) == 1 else key(name)
        return self._resolved[name]

    def among(self, *names: str) -> set[str]:
        """The entities that these names stand for."""
        return {self.of(name) for name in names if name}

    def named_in(self, text: str) -> list[set[str]]:
        """For each name in a text, the entities that it may stand for. The longest name wins."""
        words = parts(re.sub(r"['’]s\b", "", text))
        named, at = [], 0
        while at < len(words):
            for size in range(min(_LONGEST_NAME, len(words) - at), 0, -1):
                run = words[at : at + size]
                if fitting := self._fitting(self._follow("".join(run)), run):
                    if fitting not in named:
                        named.append(fitting)
                    break
            at += size
        return named

    def aliases_in(self, text: str) -> list[str]:
        """The names that a person gave to the entities in a text."""
        if not self._aliases:
            return []
        meant = {entity for fitting in self.named_in(text) for entity in fitting}
        given = sorted({*self._aliases, *self._aliases.values()})
        return [" ".join(self._parts[known]) for known in given if self._follow(known) in meant]

    def fitting(self, name: str) -> set[str]:
        """The keys of all the entities that a name may stand for."""
        return self._fitting(self._follow(key(name)), parts(name))

    def _fitting(self, known: str, words: tuple[str, ...]) -> set[str]:
        if known in self._aliases:
            return {self._follow(known)}
        longer = self._longer.get(self._parts.get(known, words))
        if not longer:
            return {known} & self._parts.keys()
        return {entity for other in longer for entity in self._fitting(other, ())}

    def _follow(self, known: str) -> str:
        """The key at the end of a chain of aliases."""
        trail = []
        while known not in trail:
            trail.append(known)
            known = self._aliases.get(known, known)
        return min(trail[trail.index(known) :])  # Two clones can each name the other's alias.


def _short_forms(full: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    """A name's beginnings, and for one as short as a person's, the surname alone or after a first name."""
    forms = {full[:size] for size in range(1, min(len(full), _LONGEST_NAME))}
    if 1 < len(full) <= 3:
        forms |= {full[-1:], (full[0], full[-1]), (full[0][0], full[-1])}
    for short in forms - {full}:
        drops_a_number = _DIGIT.search("".join(set(full) - set(short)))  # Node 18 is not all of Node.
        if not (drops_a_number or set(short) <= _KINDS):
            yield short
