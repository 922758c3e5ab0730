"""Forgetting episodes, and owning up to what cannot be taken back."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from msgspec import Struct

from brain._concepts import episodes
from brain._concepts.episodes import EPISODES, index, keeping
from brain._concepts.guidelines import GUIDELINES
from brain._concepts.statements import STATEMENTS, changes
from brain._flows.drafting import passes
from brain._flows.offered import briefing
from brain._senses.text import count
from brain._store import database
from brain._store.mind import Mind

# Files in `local/` that are made again from what is left.
_DERIVED = ("report.html", "observations.json")
_PHRASE = re.compile(r"\w[\w ,.-]{11,60}")  # Written alike in JSON, HTML and plain text.
_MOST_PHRASES = 20


class Forgotten(Struct, frozen=True):
    episodes: list[str]
    statements: list[str]  # Those that came from them, now retired.
    remains: list[str]  # Where traces are left, in plain words.


def forget(mind: Mind, prefixes: Sequence[str]) -> Forgotten:
    ids = list(dict.fromkeys(mind.store.find(EPISODES, prefix).id for prefix in prefixes))
    with index.opened(mind) as db:
        versions = {id: index.versions(db, id) for id in ids}
    texts = [each.text for each in mind.store.everything(STATEMENTS) if each.episode in ids]
    texts += [version.text for id in ids for version in versions[id]]
    with mind.transaction():
        for id in ids:
            keeping.mark_forgotten(mind, id, versions[id])
        retired = changes.forget(mind, ids)
        passes.withdraw_unsupported(mind)
    episodes.settle(mind)
    if not mind.dry:
        _drop_derived(mind)
    return Forgotten(ids, retired, list(_remains(mind, ids, retired, texts)))


def _drop_derived(mind: Mind) -> None:
    if cache := mind.database("vectors"):
        database.discard(cache)  # It may hold embeddings of the wording.
    for name in _DERIVED:
        (mind.root / "local" / name).unlink(missing_ok=True)
    if (mind.root / briefing.FILE).exists():
        briefing.publish(mind)


def _remains(mind: Mind, ids: Sequence[str], retired: Sequence[str], texts: Sequence[str]) -> Iterator[str]:
    wording = f", and the wording of {count(len(retired), 'retired statement')}" if retired else ""
    yield f"The log keeps each id and hash{wording}. So does its index in local/."
    yield (
        "Git keeps the text in every commit that held it, here and in any clone or remote. "
        "Other clones drop it from their files at their next sync."
    )
    if any(mind.activity.get(id) for id in ids):
        yield "The raw activity in local/ keeps the message until it is pruned, and so does its index."
    for each in mind.store.everything(GUIDELINES):
        if each.state != "withdrawn" and set(retired) & set(each.statements):
            yield f"The {each.state} guideline {each.id} was made from it, and keeps its own words."
    if not mind.dry and (names := _files_holding(mind.root, texts)):
        yield f"Some of its words are still in {', '.join(names)}."
    yield "The source that it was read from is untouched, and so is any report that you saved elsewhere."
    yield "To take a text out of the log, local/ and this brain's git history too, use `brain redact`."


def _files_holding(root: Path, texts: Iterable[str]) -> list[str]:
    """The files, outside git's own, in which the longest phrase of a line of these texts stands."""
    lines = dict.fromkeys(line for text in texts for line in text.splitlines())
    longest = (max(_PHRASE.findall(line), key=len, default="") for line in lines)
    phrases = [phrase.encode() for phrase in longest if phrase][:_MOST_PHRASES]
    tops = [top for top in root.iterdir() if top.name != ".git" and not top.is_symlink()]
    paths = (path for top in tops for path in (top, *top.rglob("*")))
    # Closing a database's file would drop this process's locks on it. Each is an index of other files.
    plain = (path for path in paths if not (path.suffix.startswith(".sqlite") or path.is_symlink()))
    return sorted(
        path.relative_to(root).as_posix() for path in plain if path.is_file() and _holds(path, phrases)
    )


def _holds(path: Path, phrases: Sequence[bytes]) -> bool:
    with path.open("rb") as lines:
        return any(phrase in line for line in lines for phrase in phrases)
