"""Forgetting episodes, and reporting the traces that remain."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from msgspec import Struct

from brain._app import briefing
from brain._core.brain import OpenBrain
from brain._features.guidelines import drafts
from brain._features.guidelines.model import GUIDELINES, SUGGESTED
from brain._features.guidelines.repeats import proposing
from brain._features.memory.episodes import index, storage
from brain._features.memory.episodes.storage import remove_forgotten
from brain._features.memory.model import EPISODES, STATEMENTS
from brain._features.memory.statements import changes
from brain._senses.text import count
from brain._store import database

# Files in `local/` that are made again from what is left.
_DERIVED = ("report.html", "observations.json", "relevance.json", f"{SUGGESTED}.json")
_PHRASE = re.compile(r"\w[\w ,.-]{11,60}")  # Written alike in JSON, HTML and plain text.
_MOST_PHRASES = 20


class Forgotten(Struct, frozen=True):
    """What was forgotten and retired, and what could not be removed."""

    episodes: list[str]
    statements: list[str]  # Those that came from them, now retired.
    remains: list[str]  # Where traces are left, in plain words.


def forget(brain: OpenBrain, prefixes: Sequence[str]) -> Forgotten:
    """Remove episodes' text from the files and the index, and retire the statements taken from them."""
    ids = list(dict.fromkeys(brain.store.find(EPISODES, prefix).id for prefix in prefixes))
    with index.opened(brain) as db:
        versions = {id: index.versions(db, id) for id in ids}
    texts = [each.text for each in brain.store.everything(STATEMENTS) if each.episode in ids]
    texts += [version.text for id in ids for version in versions[id]]
    with brain.transaction():
        for id in ids:
            storage.mark_forgotten(brain, id, versions[id])
        retired = changes.forget(brain, ids)
        drafts.withdraw_unsupported(brain)
    proposing.forget(brain, ids)
    remove_forgotten(brain)
    if not brain.dry:
        _drop_derived(brain)
    return Forgotten(ids, retired, list(_remains(brain, ids, retired, texts)))


def _drop_derived(brain: OpenBrain) -> None:
    if cache := brain.database("vectors"):
        database.discard(cache)  # It may hold embeddings of the wording.
    for name in _DERIVED:
        (brain.root / "local" / name).unlink(missing_ok=True)
    if (brain.root / briefing.FILE).exists():
        briefing.publish(brain)


def _remains(
    brain: OpenBrain, ids: Sequence[str], retired: Sequence[str], texts: Sequence[str]
) -> Iterator[str]:
    wording = f", and the wording of {count(len(retired), 'retired statement')}" if retired else ""
    yield f"The log keeps each id and hash{wording}. So does its index in local/."
    yield (
        "Git keeps the text in every commit that held it, here and in any clone or remote. "
        "Other clones drop it from their files at their next sync."
    )
    if any(brain.activity.get(id) for id in ids):
        yield "The raw activity in local/ keeps the message until it is pruned, and so does its index."
    for each in brain.store.everything(GUIDELINES):
        if each.state != "withdrawn" and set(retired) & set(each.statements):
            yield f"The {each.state} guideline {each.id} was made from it, and keeps its own words."
    if not brain.dry and (names := _files_holding(brain.root, texts)):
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
