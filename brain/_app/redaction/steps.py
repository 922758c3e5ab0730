"""A redaction from its preview to its entry in the log. Every step can be repeated after a kill."""

import os
import warnings
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from brain._app import tick
from brain._app.history import commits
from brain._app.redaction import commits as redaction_commits
from brain._app.redaction.contents import Cleaner, FormatError, holds_episodes
from brain._app.redaction.plugin import REDACTIONS, Redaction
from brain._app.redaction.spellings import Spellings
from brain._core import settings
from brain._core.brain import OpenBrain
from brain._features.guidelines.repeats import proposing
from brain._features.memory.model import Episode
from brain._senses import files
from brain._senses.errors import BrainError
from brain._senses.secrets.mask import MASK
from brain._senses.text import count
from brain._store import database, event_index, git, lock, log, staging
from brain._store.approval import speaks_for_user
from brain._store.edits import OverruledWarning
from brain._store.event import Event
from brain._store.mutation import Mutation
from brain._store.staging import MARK

_ACTIVITY = "local/activity.sqlite"
_CONTROL_FILES = ".gitignore .gitattributes BRAIN.md README.md config.yaml merge=plainbrain roster"


class Redacted(Struct, frozen=True):
    """Where the text is, or was. Nothing in it repeats the text."""

    found: bool
    files: list[str]
    commits: int  # Those that get a new id: from the first that held the text on.
    remains: list[str]  # What a redaction cannot reach, in plain words.
    left: list[str] = []  # Places in the brain that hold the text all the same.


def redact(brain: OpenBrain, text: str, before: Callable[[Redacted], object] | None) -> Redacted:
    if not speaks_for_user(brain.store.actor):
        raise BrainError("Only the user can redact, and not an agent that runs unattended.")
    spellings = Spellings(text)
    _refuse_the_format(brain, spellings)
    cleaner = Cleaner(spellings)
    if brain.dry or before:
        preview = _Job(brain, cleaner).summary
        if brain.store.in_dry_run:
            return preview
        brain.store.check_writable()
        if before and preview.found:
            before(preview)  # Without the lock, since it may wait for a person.
    with lock.held(brain.root, "tick.lock", brain.lock_seconds()), brain.store.locked():
        job = _Job(brain, cleaner)
        if not (job.summary.found or staging.is_under_way(brain.root, spellings.text)):
            return job.summary
        with staging.under_way(brain.root, spellings.text) as id:
            job.carry_out(id)
        return msgspec.structs.replace(job.summary, left=job.left())


class _Job:
    """Works out every change before it makes any, so that a refusal leaves the brain as it was."""

    def __init__(self, brain: OpenBrain, cleaner: Cleaner) -> None:
        self._brain, self._root, self._cleaner = brain, brain.root, cleaner
        brain.store.index()  # Hand edits belong in the log first.
        brain.store.check_files_parse()
        self._state_files = {name for collection in brain.collections() for name in collection.files}
        names = sorted(_names(self._root), key=lambda name: (not holds_episodes(name), name))
        self._history = self._rewrite([name for name in names if holds_episodes(name)])
        self._cleaned: dict[str, bytes] = {}
        holding, sentences, apart = [], cleaner.spellings.sentences(), set[int]()
        for name in names:
            data = self._read(name)
            if (cleaned := self._cleaner.clean(name, data)) != data:
                self._cleaned[name] = cleaned
            if name != self._renamed(name) and self._is_ours(name):
                raise FormatError
            if name in self._cleaned or name != self._renamed(name) or cleaner.spellings.is_in(data):
                holding.append(self._renamed(name))
            if self._is_ours(name):  # Of a prompt, one sentence may have been kept as a rule.
                apart.update(number for number, each in sentences.items() if each.is_in(cleaned))
        moved = len(self._history.moved) if self._history else 0
        found = (
            holding
            or moved
            or (self._history and redaction_commits.objects_holding(self._root, self._cleaner))
        )
        remains = [
            f"Sentence {number} of the text is also kept on its own, and stays until you redact it alone."
            for number in sorted(apart)
        ]
        self.summary = Redacted(bool(found), sorted(holding), moved, remains + _remains(self._root))

    def carry_out(self, id: str) -> None:
        brain = self._brain
        self._clean_activity()
        together = {name: data for name, data in self._cleaned.items() if self._is_ours(name)}
        staging.stage(self._root, together)
        self._clean_other_files()
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", OverruledWarning)  # Every `rev` after a changed line is new.
            brain.store.catch_up()
        places = f"{count(len(self.summary.files), 'file')} and {count(self.summary.commits, 'commit')}"
        with brain.transaction() as tx:
            tx.create(REDACTIONS, Redaction(id), "redact", f"a text was taken out of {places}")
        proposing.forget(brain, proposing.pieces_of(brain, self._cleaner.spellings.text))
        self._clean_caches()
        if self._history:
            self._history.apply()
            commits.commit(brain)
            redaction_commits.prune(self._root)

    def left(self) -> list[str]:
        """Looks again, at everything."""
        spellings = self._cleaner.spellings
        names = [
            self._renamed(name)
            for name in _names(self._root, with_git=True)
            if not name.startswith(".git/objects/") and spellings.is_in(os.fsencode(name) + self._read(name))
        ]
        objects = redaction_commits.objects_holding(self._root, self._cleaner) if self._history else 0
        return sorted(names) + ([count(objects, "git object")] if objects else [])

    def _rewrite(self, episode_files: list[str]) -> redaction_commits.Rewrite | None:
        for name in episode_files:
            self._cleaner.clean(name, self._read(name))  # The log in the history may name their hashes.
        if not git.is_repository(self._root):
            return None
        if git.operation_in_progress(self._root) or git.is_locked(self._root):
            raise BrainError(
                f"Git is in the middle of something in {self._root}, so nothing was changed.\n"
                "Finish or abort that, and redact again."
            )
        return redaction_commits.Rewrite(self._root, self._cleaner, self._state_files)

    def _clean_activity(self) -> None:
        """In place, so that each event stays known: importing its transcript again then adds nothing."""
        self._brain.activity.end()
        with closing(database.connect(self._root / _ACTIVITY, event_index.SCHEMA)) as db:
            db.create_function("clean", 1, lambda line: self._cleaner.clean(".json", line))
            with database.atomic(db):
                db.execute("UPDATE events SET line = clean(line) WHERE line != clean(line)")
                db.execute("UPDATE OR REPLACE events SET id = json_extract(CAST(line AS TEXT), '$.id')")
                db.execute("UPDATE files SET read = 0")  # The lines are about to move.
            for name in filter(_is_activity, self._cleaned):
                with (self._root / name).open("rb") as old:
                    files.replace(self._root / name, self._cleaner.clean(name, old.read()))
                    if late := old.read():  # Hooks append without the lock.
                        files.append_lines(self._root / name, self._cleaner.clean(name, late))
            with database.atomic(db):
                db.execute("UPDATE files SET read = 0")
            database.compact(db)

    def _clean_other_files(self) -> None:
        for name in list(_names(self._root)):
            path = self._root / name
            if name.endswith((".pyc", ".tmp")) and self._cleaner.spellings.is_in(self._read(name)):
                path.unlink(missing_ok=True)
                continue
            if name in self._cleaned and not (self._is_ours(name) or _is_activity(name)):
                files.replace(path, self._cleaner.clean(name, self._read(name)))
            if (renamed := self._renamed(name)) != name:
                target = self._root / renamed
                taken = os.listdir(os.fsencode(target.parent)) if target.parent.is_dir() else []
                free = redaction_commits.free_name(os.fsencode(target.name), taken)
                os.renames(path, target.with_name(os.fsdecode(free)))

    def _clean_caches(self) -> None:
        """Word indexes and embeddings hold the text in pieces, so they are built anew."""
        for path in self._root.glob("local/*.sqlite"):
            if path.name not in ("index.sqlite", "activity.sqlite"):
                database.discard(path)
        database.compact(self._brain.store.index().db)
        (self._root / "local" / "settings.json").unlink(missing_ok=True)  # It has config.yaml in base64.
        (self._root / "local" / "relevance.json").unlink(missing_ok=True)
        self._brain.expire()
        tick.write_derived(self._brain)

    def _is_ours(self, name: str) -> bool:
        """Whether it is one of the files that have to agree with each other."""
        return log.is_name(name) or holds_episodes(name) or name in self._state_files

    def _renamed(self, name: str) -> str:
        return "/".join(map(self._cleaner.spellings.removed_from, name.split("/")))

    def _read(self, name: str) -> bytes:
        path = self._root / name
        if path.is_symlink() or not path.is_file() or name.endswith(".sqlite-shm"):
            return b""
        # To open a database as a plain file would drop this process's locks on it.
        with suppress(FileNotFoundError):
            return database.pages(path) if path.match("local/*.sqlite") else path.read_bytes()
        return b""


def _names(root: Path, *, with_git: bool = False) -> Iterator[str]:
    """The brain's files. No link is followed."""
    for folder, folders, names in os.walk(root):
        folders[:] = [name for name in folders if with_git or name != ".git"]
        yield from (Path(folder, name).relative_to(root).as_posix() for name in names)


def _is_activity(name: str) -> bool:
    return name.startswith("local/activity/") and name.endswith(".jsonl")


def _refuse_the_format(brain: OpenBrain, spellings: Spellings) -> None:
    collections, kinds = brain.collections(), settings.settings_classes(brain.plugins())
    types = [Mutation, Episode, Event, *kinds, *(each.type for each in collections)]
    words = [MARK, MASK, _CONTROL_FILES, log.FOLDER, *(kind.section for kind in kinds)]
    words += [word for each in collections for word in (each.name, *each.files)]
    words += _keys_and_choices(
        msgspec.json.schema_components(types, schema_hook=lambda _: {"type": "object"})[1]
    )
    if spellings.is_in("\1".join(words).encode()):
        raise FormatError


def _keys_and_choices(schema: object) -> Iterator[str]:
    if isinstance(schema, dict):
        yield from map(str, [*schema.get("properties", ()), *schema.get("enum", ())])
    for part in schema.values() if isinstance(schema, dict) else schema if isinstance(schema, list) else ():
        yield from _keys_and_choices(part)


def _remains(root: Path) -> list[str]:
    if not git.is_repository(root):
        history = "Any git history that holds this folder, such as the project's own, is never touched."
    else:
        history = (
            "Remotes and other clones may keep the text. The next `brain sync` replaces the remote's branch "
            "if that loses nothing, though a server may keep old commits. Redact in each clone too."
        )
    return [
        history,
        "Backups, other brains, your project (as in an exported block) and the transcript or file that it "
        "came from may keep it. If the brain meets it again, it stores it again.",
        "If it is a secret, change it.",
    ]
