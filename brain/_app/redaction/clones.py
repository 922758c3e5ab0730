"""Keeping a sync from mixing a redacted history with the one that it replaced.

No trace of the old commits is kept, since their ids would confirm a guess at the text. An old commit is
known by what a rewrite leaves alone: its parents, its times and the log files that it adds to.
"""

from pathlib import Path
from typing import NamedTuple

from brain._app.redaction import commits
from brain._senses.errors import BrainError, warn
from brain._store import git, log, staging


class _Commit(NamedTuple):
    id: str
    parents: tuple[str, ...]
    rest: tuple[str, ...]  # Its times and log files.


def refuse_while_unfinished(root: Path) -> None:
    if problem := staging.unfinished(root):
        raise BrainError(problem)


def is_superseded(root: Path, theirs: str) -> bool:
    """Whether the remote holds only what was redacted here, so that replacing it loses nothing.

    Raises BrainError if the two differ by a redaction in any other way.
    """
    rewritten_here, rewritten_there = _rewritten(root, "HEAD"), _rewritten(root, theirs)
    if rewritten_here and (stale := _twins(root, rewritten_here, f"HEAD..{theirs}")):
        _drop_fetched(root, theirs)
        if theirs in stale:
            return True
        raise BrainError(
            "The remote has new commits on a history that differs from this one by a redaction, so nothing "
            "was merged or sent.\nRun `brain redact` with each redacted text, and then `brain sync`, on the "
            "clone that pushed last. Then do the same here."
        )
    if rewritten_there and _twins(root, rewritten_there, f"{theirs}..HEAD"):
        raise BrainError(
            "A text was redacted on another clone, and this one still holds it, so nothing was merged or "
            "sent.\nRun `brain redact` here with the same text, and sync again."
        )
    return False


def warn_of_unchecked(root: Path, theirs: str) -> None:
    """A clone can also have met the text by itself, and nothing but the text could tell."""
    if _last_redaction(root, f"HEAD..{theirs}"):
        warn(
            "A text was redacted on another clone. If this one may have seen it, run `brain redact` here too."
        )
    elif redaction := _last_redaction(root, "HEAD"):
        aware = git.run(root, "rev-list", "--ancestry-path", f"{redaction}..{theirs}").split()
        if set(git.run(root, "rev-list", f"HEAD..{theirs}").split()) - set(aware):
            warn(
                "Some changes come from a clone that did not know of a redaction yet. "
                "To check them, run `brain redact` with that text again."
            )


def _last_redaction(root: Path, span: str) -> str:
    return git.run(root, "rev-list", "-1", "--grep=^- redact redaction ", span, "--").strip()


def _rewritten(root: Path, tip: str) -> list[_Commit]:
    return _listed(root, f"--grep=^{commits.TRAILER}$", tip)


def _twins(root: Path, rewritten: list[_Commit], span: str) -> dict[str, str]:
    """The commits of a span that are among `rewritten` under another id."""
    known, twins = {(each.parents, each.rest): each.id for each in rewritten}, dict[str, str]()
    for commit in _listed(root, span):
        parents = tuple(twins.get(parent, parent) for parent in commit.parents)
        if twin := known.get((parents, commit.rest)):
            twins[commit.id] = twin
    return twins


def _listed(root: Path, *which: str) -> list[_Commit]:
    """Parents come before their children."""
    options = ("--topo-order", "--reverse", "--root", "--name-only", "--no-renames", "--no-show-signature")
    found = []
    for entry in git.run(root, "log", *options, "--format=%x00%H %P%n%at %ct", *which, "--").split("\0")[1:]:
        ids, times, *names = entry.split("\n")
        id, *parents = ids.split()
        found.append(_Commit(id, tuple(parents), (times, *filter(log.is_name, names))))
    return found


def _drop_fetched(root: Path, theirs: str) -> None:
    """Fetching put the text back among this clone's objects."""
    refs = git.run(root, "for-each-ref", "--format=%(refname)", "--points-at", theirs, "refs/remotes")
    for ref in refs.split():
        git.run(root, "update-ref", "--no-deref", "-d", ref)
    commits.prune(root)
