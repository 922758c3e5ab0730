"""Rewriting the brain's own git history without the text."""

import hashlib
import re
import zlib
from collections.abc import Iterable, Iterator
from graphlib import TopologicalSorter
from itertools import islice
from pathlib import Path

from brain._app.redaction.contents import Cleaner, holds_episodes
from brain._senses import files, find
from brain._senses.errors import BrainError
from brain._store import git, log
from brain._store.merge import STALE

TRAILER = "History: redacted"  # Ends the message of every rewritten commit.
_AT_ONCE = 100
_LOG = log.FOLDER.encode()
_TREE, _SUBMODULE = b"40000", b"160000"
_PARENT = re.compile(r"(?m)(?<=^parent )\w+$|(?<=\Aobject )\w+")
_SIGNATURE = re.compile(rb"\n(?:gpgsig|mergetag).*(?:\n .*)*")
_DIGEST = re.compile(rb'("(?:rev|roster)": ?")[0-9a-f]{12}')
_LISTS = ("logs/**/*", "*_HEAD", "*MSG")  # Git's own notes, which name commits and quote their messages.

Blob = tuple[str, str]  # A path, and an object's id.


class Rewrite:
    """What every ref and reflog would become. Nothing is written before `apply`."""

    def __init__(self, root: Path, cleaner: Cleaner, state_files: Iterable[str]) -> None:
        self._root, self._cleaner, self._state_files = root, cleaner, frozenset(state_files)
        if Path(find.git_folder(str(root)), "shallow").exists():
            raise BrainError(
                "This clone lacks the older history, so it cannot rewrite it as other clones would.\n"
                f"Nothing was changed. Run `git fetch --unshallow` in {root} first."
            )
        listed = git.run(root, "for-each-ref", "--format=%(refname) %(objectname) %(symref)").splitlines()
        self._refs = {words[0]: words[1] for words in map(str.split, listed) if len(words) == 2}
        if git.current_branch(root) is None:
            self._refs["HEAD"] = git.run(root, "rev-parse", "HEAD").strip()
        kinds = _kinds(root)
        self._objects = dict(_read(root, (id for id, kind in kinds.items() if kind != "blob")))
        self._new: dict[str, bytes] = {}  # Compressed, as git stores them.
        self._trees: dict[tuple[str, str, bool], str] = {}
        self._blobs: dict[Blob, str] = {}
        self.moved: dict[str, str] = {}  # Commits and tags, from the old id to the new.

        commits = git.run(root, "rev-list", "--all", "--reflog").split()
        self._clean_blobs(commits)
        tags = [id for id in self._refs.values() if kinds[id] == "tag"]
        heads = {id: self._objects[id].partition(b"\n\n")[0].decode("latin-1") for id in commits + tags}
        parents = {id: _PARENT.findall(head) for id, head in heads.items()}
        for id in TopologicalSorter(parents).static_order():
            if id in parents:
                self._rewrite(id, kinds[id])

    def apply(self) -> None:
        """Safe to repeat after a kill: each step leaves a whole repository."""
        folder = Path(find.git_folder(str(self._root)))
        for id, stored in self._new.items():
            if not (path := folder / "objects" / id[:2] / id[2:]).exists():
                files.replace(path, stored)
        refs = {ref: id for ref, id in self._refs.items() if id in self.moved}
        updates = "".join(f"update {ref} {self.moved[id]} {id}\n" for ref, id in refs.items())
        git.run(self._root, "update-ref", "-m", TRAILER, "--no-deref", "--stdin", stdin=updates.encode())
        for path in (path for pattern in _LISTS for path in folder.glob(pattern) if path.is_file()):
            # The move itself leaves the reflogs, where it would count as one more stash.
            lines = [line for line in path.read_bytes().split(b"\n") if not line.endswith(TRAILER.encode())]
            files.replace(path, self._cleaner.text(self._with_new_ids(b"\n".join(lines))))
        git.run(
            self._root, "read-tree", git.try_run(self._root, "rev-parse", "--verify", "HEAD") or "--empty"
        )

    def _with_new_ids(self, data: bytes) -> bytes:
        text = re.sub("[0-9a-f]{40,}", lambda id: self.moved.get(id[0], id[0]), data.decode("latin-1"))
        return text.encode("latin-1")

    def _clean_blobs(self, commits: list[str]) -> None:
        seen: set[Blob] = set()
        found = {blob for id in commits for blob in self._files("", self._tree_of(id), seen)}
        blobs = sorted(found, key=lambda blob: (not holds_episodes(blob[0]), blob))
        for (name, id), (_, data) in zip(blobs, _read(self._root, (id for _, id in blobs)), strict=True):
            cleaned = self._cleaner.clean(name, data)
            self._blobs[name, id] = id if cleaned == data else self._store("blob", cleaned, like=id)
            if name in self._state_files:
                stale = _DIGEST.sub(rb"\1" + STALE.encode(), cleaned)
                self._blobs[f"{name}\0stale", id] = self._store("blob", stale, like=id)

    def _files(self, folder: str, tree: str, seen: set[Blob]) -> Iterator[Blob]:
        if (folder, tree) not in seen:
            seen.add((folder, tree))
            for mode, name, id in self._entries(tree):
                path = folder + name.decode(errors="replace")
                if mode == _TREE:
                    yield from self._files(f"{path}/", id, seen)
                elif mode != _SUBMODULE:
                    yield path, id

    def _rewrite(self, id: str, kind: str) -> None:
        head, _, message = self._objects[id].partition(b"\n\n")
        new_head, new_message = self._with_new_ids(head), self._cleaner.text(message)
        if kind == "commit":
            tree = self._tree_of(id)
            logs = [each for mode, name, each in self._entries(tree) if (mode, name) == (_TREE, _LOG)]
            # Digests of the old log would confirm a guess. Git's merges leave them stale in the same way.
            stale = any(self._tree(f"{log.FOLDER}/", each, stale=False) != each for each in logs)
            new_head = new_head.replace(tree.encode(), self._tree("", tree, stale=stale).encode(), 1)
        if (new_head, new_message) != (head, message):
            body = new_message.rstrip().removesuffix(TRAILER.encode()).rstrip()
            content = b"%s\n\n%s\n\n%s\n" % (_SIGNATURE.sub(b"", new_head), body, TRAILER.encode())
            self.moved[id] = self._store(kind, content, like=id)

    def _tree(self, folder: str, tree: str, *, stale: bool) -> str:
        if (key := (folder, tree, stale)) not in self._trees:
            entries: dict[bytes, tuple[bytes, str]] = {}
            for mode, name, id in self._entries(tree):
                path, new = folder + name.decode(errors="replace"), id
                if mode == _TREE:
                    new = self._tree(f"{path}/", id, stale=stale)
                elif mode != _SUBMODULE:
                    new = self._blobs[f"{path}\0stale" if stale and path in self._state_files else path, id]
                entries[free_name(self._cleaner.text(name), entries)] = mode, new
            order = sorted(entries, key=lambda name: name + b"/" * (entries[name][0] == _TREE))
            data = b"".join(b"%s %s\0%s" % (entries[n][0], n, bytes.fromhex(entries[n][1])) for n in order)
            self._trees[key] = tree if data == self._objects[tree] else self._store("tree", data, like=tree)
        return self._trees[key]

    def _tree_of(self, commit: str) -> str:
        return self._objects[commit].split(maxsplit=2)[1].decode()

    def _entries(self, tree: str) -> list[tuple[bytes, bytes, str]]:
        found = re.findall(rb"(?s)(\d+) ([^\0]+)\0(.{%d})" % (len(tree) // 2), self._objects[tree])
        return [(mode, name, id.hex()) for mode, name, id in found]

    def _store(self, kind: str, data: bytes, *, like: str) -> str:
        whole = b"%s %d\0%s" % (kind.encode(), len(data), data)
        id = hashlib.new("sha1" if len(like) == 40 else "sha256", whole).hexdigest()
        self._new[id] = zlib.compress(whole, 1)
        return id


def free_name(name: bytes, taken: Iterable[bytes]) -> bytes:
    """Two names can become one when the text is taken out of them."""
    return free_name(b"_" + name, taken) if name in taken else name


def objects_holding(root: Path, cleaner: Cleaner) -> int:
    """Counts among all objects: loose and packed, reachable or not."""
    return sum(cleaner.spellings.is_in(data) for _, data in _read(root, _kinds(root)))


def prune(root: Path) -> None:
    """Delete every object that no ref or reflog needs."""
    Path(find.git_folder(str(root)), "FETCH_HEAD").unlink(missing_ok=True)
    git.run(root, "gc", "--quiet", "--force", "--prune=now")


def _kinds(root: Path) -> dict[str, str]:
    listed = git.run(root, "cat-file", "--batch-all-objects", "--batch-check")
    return {id: kind for id, kind, _ in map(str.split, listed.splitlines())}


def _read(root: Path, ids: Iterable[str]) -> Iterator[tuple[str, bytes]]:
    stream = iter(ids)
    while chunk := list(islice(stream, _AT_ONCE)):
        output, at = git.run_raw(root, "cat-file", "--batch", stdin="\n".join([*chunk, ""]).encode()), 0
        for id in chunk:
            start = output.index(b"\n", at) + 1
            if not (size := output[at:start].split()[-1]).isdigit():
                raise BrainError(f"Git has lost the object {id}.\nSee `git fsck` in {root}.")
            at = start + int(size) + 1
            yield id, output[start : at - 1]
