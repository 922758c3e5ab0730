"""Sharing a brain through a git remote."""

import os
import re
import shlex
import warnings
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from msgspec import Struct

from brain._app import changes, tick
from brain._app.changes import Change
from brain._app.history import commits, instructions
from brain._app.history.instructions import Instruction
from brain._app.redaction import clones
from brain._core.brain import OpenBrain
from brain._senses.errors import BrainError, InputError, warn
from brain._store import git
from brain._store.edits import OverruledWarning

ATTEMPTS = 5
_LOST_RACE = (
    "fetch first",
    "stale info",
    "non-fast-forward",
    "cannot lock ref",
    "failed to update ref",
    "incorrect old value",
)
_BOILERPLATE = re.compile(r"README|LICEN[CS]E|\.git")  # What a hosting service puts in a new repository.
_LINK = "120000"  # A tree entry's mode.
_USERS_FOLDERS = ("identity", "reflexes", "skills")


class Outgoing(Struct, frozen=True):
    """What a first push sends: every commit, and these files by folder."""

    url: str
    commits: int
    files: dict[str, int]


class Synced(Struct, frozen=True):
    """What a sync received and sent."""

    remote: str
    received: list[Change]
    sent: int  # Commits.
    instructions: list[Instruction] = []  # Those that the pull added or changed.


def sync(
    brain: OpenBrain, remote: str | None, before_first_push: Callable[[Outgoing], object] | None
) -> Synced:
    """Commit, fetch, merge and push, trying again if another clone pushed first."""
    root = brain.root
    if not git.is_repository(root):
        raise BrainError(
            "This brain is not a git repository of its own, so only the project's commits carry it.\n"
            f"To sync it separately, run `git init {root}`."
        )
    if not (branch := git.current_branch(root)):
        raise BrainError(f"The brain is not on a branch. Finish what git is doing in {root}, then sync.")
    clones.refuse_while_unfinished(root)
    name, url = _remote(root, remote)
    if before_first_push and not git.try_run(
        root, "config", "--fixed-value", "--get", "plainbrain.pushed", url
    ):
        before_first_push(_outgoing(brain, url))
    if brain.dry:
        return Synced(url, [], 0)
    received: list[Change] = []
    try:
        for attempts_left in reversed(range(ATTEMPTS)):
            git.locks(root)  # Clears what a killed sync left.
            theirs = _fetch(root, name or url, branch)
            with brain.store.locked():
                replaced = theirs if theirs and clones.is_superseded(root, theirs) else None
            theirs = None if replaced else theirs
            received += _merge(brain, theirs)
            sent = int(git.run(root, "rev-list", "--count", f"{theirs}..HEAD" if theirs else "HEAD"))
            if _push(root, name or url, branch, replaced, may_lose=attempts_left > 0):
                break
        _remember(root, name, url, branch)
    except git.GitError:
        for instruction in instructions.take_arrived(brain):  # They hold already, whatever failed later.
            warn(str(instruction))
        raise
    return Synced(url, received, sent, instructions.take_arrived(brain))


def _remote(root: Path, remote: str | None) -> tuple[str | None, str]:
    """The remote's name, if git knows it by one, and its address."""
    names = git.run(root, "remote").split()
    if remote is None and not names:
        raise InputError("This brain has no remote yet. Name a private one: brain sync URL")
    if remote is None or remote in names:
        name = remote or ("origin" if "origin" in names else names[0])
        return name, git.run(root, "remote", "get-url", "--", name).strip()
    return None, str(Path(remote).absolute()) if Path(remote).exists() else remote


def _outgoing(brain: OpenBrain, url: str) -> Outgoing:
    root = brain.root
    new = git.names(root, "ls-files", "--others", "--exclude-standard")
    names = {*git.names(root, "ls-files"), *(name for name in new if commits.is_committed(brain, name))}
    files = Counter("".join(name.partition("/")[:2]) for name in names)
    return Outgoing(
        url, int(git.try_run(root, "rev-list", "--count", "HEAD") or 0), dict(sorted(files.items()))
    )


def _fetch(root: Path, remote: str, branch: str) -> str | None:
    """Fetch the remote branch, and return its commit, or None if the remote is empty.

    The network is used without the lock.
    """
    try:
        git.run(root, "fetch", "--quiet", "--no-recurse-submodules", "--", remote, f"refs/heads/{branch}")
    except git.GitError as error:
        if "couldn't find remote ref" not in str(error):
            raise
        _refuse_another_branch(root, remote, branch)
        return None
    return git.run(root, "rev-parse", "FETCH_HEAD").strip()


def _refuse_another_branch(root: Path, remote: str, branch: str) -> None:
    """Raise BrainError if the remote has branches, but not ours.

    Two machines on branches of their own would each sync without error, and share nothing.
    """
    heads = git.run(root, "ls-remote", "--heads", "--", remote).splitlines()
    names = [line.partition("refs/heads/")[2] for line in heads]
    if names and branch not in names:
        raise BrainError(
            f"This brain is on the branch {branch}, but the remote has only {', '.join(names[:5])}.\n"
            f"If it holds the same brain, run `git branch -m {shlex.quote(names[0])}` in {root} first."
        )


def _merge(brain: OpenBrain, theirs: str | None) -> list[Change]:
    """Commit our changes and merge the fetched commit. Returns the notable changes that it brought."""
    root = brain.root
    with brain.store.locked():
        brain.store.check_files_parse()
        # A threshold that was edited by hand is logged before it meets the other side's.
        tick.write_derived(brain)
        commits.commit(brain)
        refuse_while_git_is_busy(root)
        if theirs is None or git.try_run(root, "merge-base", "--is-ancestor", theirs, "HEAD") is not None:
            return []
        clones.warn_of_unchecked(root, theirs)
        theirs = _vetted(brain, theirs)
        incoming = commits.added_mutations(root, "HEAD", theirs)  # Refuses a newer format.
        with instructions.noting_arrivals(brain):
            _join(brain, theirs)
        commits.commit(brain)
    return changes.notable_changes(brain, sorted(incoming, key=lambda mutation: mutation.order))


def _join(brain: OpenBrain, theirs: str) -> None:
    root = brain.root
    brain.local.write("merge", commits.Merge(theirs))
    failure = _try_merge(root, theirs)
    state_files = {name for collection in brain.collections() for name in collection.files}
    conflicts = set(git.names(root, "diff", "--name-only", "--diff-filter=U"))
    if failure and (not conflicts or conflicts - state_files):
        git.locks(root)
        commits.finish_merge(brain)
        raise _unmergeable(root, sorted(conflicts - state_files), failure)
    brain.expire()  # The settings may have changed.
    with warnings.catch_warnings():
        # Both sides had logged their edits, so what the log overrules here is only the merge's guess.
        warnings.simplefilter("ignore", OverruledWarning)
        brain.store.catch_up()
    tick.write_derived(brain)
    commits.finish_merge(brain)


def _vetted(brain: OpenBrain, theirs: str) -> str:
    """The commit to merge: theirs, less any `local/` or briefing, which git would write over our own."""
    root = brain.root
    entries = {entry.partition("\t")[2]: entry for entry in git.names(root, "ls-tree", theirs)}
    if not ({"mutations", "weights"} & entries.keys() or all(map(_BOILERPLATE.match, entries))):
        raise BrainError("The remote holds something other than a brain, so nothing was merged or pushed.")
    for entry in git.names(root, "ls-tree", "-r", theirs):
        name = entry.partition("\t")[2]
        if entry.startswith(_LINK) and name.partition("/")[0] not in (*_USERS_FOLDERS, *commits.NEVER):
            raise BrainError(f"The remote's {name} is a link, so nothing was merged.\nRemove it there first.")
    never = {name.lower() for name in commits.NEVER}
    kept = [entry for name, entry in entries.items() if name.lower() not in never]
    if len(kept) == len(entries):
        return theirs
    tree = git.run(root, "mktree", "-z", stdin=os.fsencode("".join(f"{entry}\0" for entry in kept))).strip()
    message = "Take out what belongs to one machine"
    return git.run(root, "commit-tree", "-p", theirs, "-m", message, tree, now=brain.now()).strip()


def refuse_while_git_is_busy(root: Path) -> None:
    """Raise, with the way out, if a lock or an unfinished merge or rebase holds up commits."""
    here = f"git -C {shlex.quote(str(root))}"
    if locks := git.locks(root):
        raise BrainError(
            f"Git is in the middle of something: {locks[0]} holds up commits.\n"
            "If no git is running there, delete that file. After an hour it is cleared for you."
        )
    if git.try_run(root, "rev-parse", "--quiet", "--verify", "MERGE_HEAD"):
        raise BrainError(
            "Git is in the middle of a merge, so nothing is committed. The state files are mended.\n"
            f"Settle any other conflict, and run `{here} commit --all --no-edit`."
        )
    if git.operation_in_progress(root):
        raise BrainError(f"Git is in the middle of something, so nothing is committed.\nSee `{here} status`.")


def _try_merge(root: Path, theirs: str) -> git.GitError | None:
    # Brains that were started on different machines share no commit, and merge all the same.
    options = ("--quiet", "--ff", "--no-commit", "--no-verify-signatures", "--allow-unrelated-histories")
    try:
        git.run(root, "merge", *options, "--strategy-option=no-renames", theirs)
    except git.GitError as error:
        return error
    return None


def _unmergeable(root: Path, names: list[str], failure: git.GitError) -> BrainError:
    if not names:
        return failure
    return BrainError(
        f"{', '.join(names)} changed both here and on the remote, so nothing was merged.\n"
        f"Settle it with `git merge FETCH_HEAD` in {root}, commit, and sync again."
    )


def _push(root: Path, remote: str, branch: str, replaced: str | None, *, may_lose: bool) -> bool:
    """`replaced` is a commit from before a redaction. It is overwritten only if the remote is still there."""
    options = ["--quiet", "--no-signed", "--no-follow-tags"]
    options += [f"--force-with-lease=refs/heads/{branch}:{replaced}"] if replaced else []
    try:
        git.run(root, "push", *options, "--", remote, f"HEAD:refs/heads/{branch}")
    except git.GitError as error:
        if may_lose and any(sign in error.said for sign in _LOST_RACE):
            return False
        raise
    if replaced:
        warn(
            "The remote still held redacted text, so its branch was replaced. Its server may keep the old "
            "commits, and each other clone needs `brain redact` before it can sync."
        )
    return True


def _remember(root: Path, name: str | None, url: str, branch: str) -> None:
    """Record that this remote was pushed to, and track it. The first one becomes `origin`."""
    git.run(root, "config", "--fixed-value", "--replace-all", "plainbrain.pushed", url, url)
    if name is None and not git.run(root, "remote"):
        name = "origin"
        git.run(root, "remote", "add", "--", name, url)
    if name:
        git.run(root, "update-ref", f"refs/remotes/{name}/{branch}", "HEAD")
        if not git.try_run(root, "config", f"branch.{branch}.remote"):
            git.try_run(root, "branch", f"--set-upstream-to={name}/{branch}")
