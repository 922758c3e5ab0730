"""A file's content without the text.

The result depends on nothing but the content and the text, so clones that redact the same text agree on
every line and every commit.
"""

import json
import re
from contextlib import suppress
from functools import lru_cache

import msgspec
from msgspec.structs import replace

from brain._app.redaction.spellings import Spellings
from brain._features.memory.model import FOLDER as EPISODE_FOLDER
from brain._features.memory.model import Episode
from brain._senses.errors import InputError
from brain._store import log
from brain._store.mutation import AlteredLineError, Mutation, TornLineError, decode, seal, unseal
from brain._store.staging import MARK

_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*+"?|[^\s",:\[\]{}]+')  # A string, perhaps torn, or a bare value.
_HASH = re.compile("[0-9a-f]{12}|[0-9a-f]{16}")
_TIME = re.compile(r"\d{4}-\d\d-\d\dT[\d:.]+Z")
_NAMED_HASH = re.compile(rb'(?<="hash":")[0-9a-f]{12}')
_KIND_OF_ID = re.compile(r"\w+[:.]|")


class FormatError(InputError):
    def __init__(self) -> None:
        super().__init__(
            "That text is also part of the brain's own format, which could not be read without it.\n"
            "Nothing was changed. Give the secret together with the word beside it."
        )


class Cleaner:
    """Give it every version of the episode files first: the log repeats their hashes."""

    def __init__(self, spellings: Spellings) -> None:
        self.spellings = spellings
        self._hashes: dict[bytes, bytes] = {}
        # A file's versions have most of their lines in common.
        self._json = lru_cache(100_000)(self._clean_json)
        self._log_line = lru_cache(100_000)(self._clean_log_line)
        self._mutation = lru_cache(100_000)(self._clean_mutation)
        self._sealed = lru_cache(100_000)(self._seal)

    def clean(self, name: str, data: bytes) -> bytes:
        """`name` is the path within the brain. A binary file is left as it is."""
        if log.is_name(name):
            return self._log(data)
        if holds_episodes(name):
            return b"\n".join(map(self._episode, data.split(b"\n")))
        if name.endswith((".json", ".jsonl")):
            return b"\n".join(map(self._json, data.split(b"\n")))
        return data if b"\0" in data else self.text(data)

    def text(self, data: bytes) -> bytes:
        text = data.decode(errors="surrogateescape")
        return self.spellings.removed_from(text).encode(errors="surrogateescape")

    def _log(self, data: bytes) -> bytes:
        """A changed line gets a new id, and so do those after it. An old id would confirm a guess."""
        lines, ids = data.split(b"\n"), dict[str | None, str]()
        for number, line in enumerate(lines):
            cleaned = self._log_line(line)
            if cleaned == line and not ids:
                continue
            lines[number] = cleaned
            if mutation := self._mutation(line, cleaned):
                prev = ids.get(mutation.prev, mutation.prev)
                if cleaned != line or prev != mutation.prev:
                    ids[mutation.id], lines[number] = self._sealed(cleaned, prev)
        return b"\n".join(lines)

    def _clean_log_line(self, line: bytes) -> bytes:
        return _NAMED_HASH.sub(lambda hash: self._hashes.get(hash[0], hash[0]), self._clean_json(line))

    def _seal(self, line: bytes, prev: str | None) -> tuple[str, bytes]:
        mutation, sealed = seal(replace(decode(log.bare(line)), id="", prev=prev))
        return mutation.id, sealed

    def _clean_mutation(self, line: bytes, cleaned: bytes) -> Mutation | None:
        """Nothing for a torn or altered line, which must not come out of this with a good hash."""
        try:
            before = unseal(log.bare(line))
        except (TornLineError, AlteredLineError):
            return None
        with suppress(msgspec.DecodeError):
            after = decode(log.bare(cleaned))
            if _frame(after) == _frame(before):
                return after
        raise FormatError

    def _episode(self, line: bytes) -> bytes:
        if (cleaned := self._json(line)) == line:
            return line
        try:
            before, after = (msgspec.json.decode(log.bare(each), type=Episode) for each in (line, cleaned))
        except (msgspec.DecodeError, UnicodeDecodeError):
            return cleaned
        hash = after.digest(dated=before.hash == before.digest(dated=True))
        self._hashes[before.hash.encode()] = hash.encode()
        return cleaned.replace(f'"{before.hash}"'.encode(), f'"{hash}"'.encode())

    def _clean_json(self, line: bytes) -> bytes:
        """Value by value, so that the syntax and the layout survive, also in a file that does not parse."""
        text = line.decode(errors="surrogateescape")
        if not self.spellings.may_be_in(text):
            return line
        return _TOKEN.sub(lambda token: self._token(token[0]), text).encode(errors="surrogateescape")

    def _token(self, token: str) -> str:
        try:
            value = json.loads(token)
        except ValueError:
            return self.spellings.removed_from(token)
        if not isinstance(value, str):
            return f'"{MARK}"' if token == self.spellings.text else token
        cleaned = self.spellings.removed_from(value)
        if cleaned == value or (_HASH.fullmatch(value) and value != self.spellings.text):  # Met by chance.
            return token
        if _TIME.fullmatch(value):
            raise FormatError
        return json.dumps(cleaned, ensure_ascii=False).encode(errors="backslashreplace").decode()


def holds_episodes(name: str) -> bool:
    return name.startswith(f"{EPISODE_FOLDER}/") and name.endswith(".jsonl")


def _frame(mutation: Mutation) -> object:
    """What must stay as it is, for the log to mean the same."""
    kind = _KIND_OF_ID.findall(mutation.target)[0]
    return mutation.id, mutation.batch, mutation.actor, mutation.type, mutation.collection, kind
