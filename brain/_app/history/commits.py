"""Committing what changed, under a message that says what was learned."""

import os
import re
import shlex
import sys
from contextlib import suppress
from pathlib import Path
from string import hexdigits

from msgspec import Struct

from brain._app import changes
from brain._app.changes import Change
from brain._core.brain import OpenBrain
from brain._senses import files
from brain._senses.text import count, one_line
from brain._store import git, log
from brain._store.mutation import AlteredLineError, Mutation, TornLineError, unseal

LISTED = 40  # Changes named in a commit's body.
APPENDED = (f"{log.FOLDER}/*.jsonl", "memory/episodes/*.jsonl")  # Files that grow by lines.
NEVER = ("local", "BRAIN.md")  # Taken out of the repository, however they came to be in it.

# Beside the state files, the kinds of file that docs/formats.md describes.
_DOCUMENTED = re.compile(
    r"""\.gitignore | \.gitattributes | config\.yaml | operations/goals\.yaml
    | (habits|mutations|weights)/README\.md
    | mutations/\d{4}-[^/]*\.jsonl? | memory/episodes/\d{4}-\d\d\.jsonl
    | identity(/[^./][^/]*)+\.(?i:md|markdown|txt)
    | (reflexes|skills)(/[^./][^/]*)+\.(?i:md|py|sh|bash|zsh|fish|js|mjs|cjs|ts|rb|pl|lua|ps1|bat|cmd)""",
    re.VERBOSE,
)
_MAY_BE_A_SCRIPT = re.compile(r"(reflexes|skills)(/[^./][^/]*)+")


class Merge(Struct):
    """The merge that a sync has begun. It is noted first, so that the next commit can finish it."""

    theirs: str = ""


def commit(brain: OpenBrain) -> bool:
    """Commit the brain's own repository, if it has one. Returns whether there was anything to commit."""
    root = brain.root
    if brain.dry or not git.is_repository(root) or git.is_locked(root):
        return False
    install_merge_driver(root)
    if brain.local.read("merge", Merge).theirs:
        finish_merge(brain)
    if git.operation_in_progress(root) or not (_changed(root) or _never(root)):
        return False
    with brain.store.locked():
        _stage(brain)
        if not (names := git.run(root, "diff", "--cached", "--name-only").splitlines()):
            return False
        git.run(
            root, "commit", "--quiet", "--no-verify", "--message", _message(brain, names), now=brain.now()
        )
    return True


def is_committed(brain: OpenBrain, name: str) -> bool:
    """Whether the file at this path in the brain is of a kind that the brain commits. A link never is."""
    path = brain.root.resolve() / name
    if os.path.realpath(path) != str(path) or path.is_dir():
        return False
    if _DOCUMENTED.fullmatch(name) or any(name in each.files for each in brain.collections()):
        return True
    if _MAY_BE_A_SCRIPT.fullmatch(name):
        with suppress(OSError), path.open("rb") as file:
            return file.read(2) == b"#!"
    return False


def left_out(brain: OpenBrain) -> list[str]:
    """The new and changed files that git does not ignore, and that the brain does not commit."""
    changed = _changed(brain.root)
    return [name for name in changed if os.path.lexists(brain.root / name) and not is_committed(brain, name)]


def ignored_state(brain: OpenBrain) -> list[str]:
    """The log, episode and state files that an ignore rule keeps out of the repository."""
    state_files = [name for each in brain.collections() for name in each.files]
    options = ("--others", "--ignored", "--exclude-standard")
    return git.names(brain.root, "ls-files", *options, "--", *APPENDED, *state_files)


def _changed(root: Path) -> list[str]:
    options = ("--porcelain", "--untracked-files=all", "--no-renames", "--ignore-submodules=all")
    entries = git.names(root, "status", *options, "--", ".", *(f":(exclude,icase){name}" for name in NEVER))
    return [entry[3:] for entry in entries]


def _never(root: Path) -> list[str]:
    return git.names(root, "ls-files", "--", *(f":(icase){name}" for name in NEVER))


def _stage(brain: OpenBrain, *, merging: bool = False) -> None:
    root = brain.root
    # A file that does not parse stays out, or a sync would carry it to every clone.
    broken = [name for each in brain.collections() if each.name in brain.store.broken for name in each.files]
    changed = [name for name in _changed(root) if name not in broken]
    gone = [name for name in changed if not os.path.lexists(root / name)]
    wanted = [name for name in changed if name not in gone and is_committed(brain, name)]
    others = [] if merging else [name for name in changed if name not in gone and name not in wanted]
    unstage = ("reset", "--quiet", "--pathspec-from-file=-", "--pathspec-file-nul")
    for names, command in (
        ([f":(literal){name}" for name in others], unstage),
        (gone + _never(root), ("update-index", "--force-remove", "-z", "--stdin")),
        (wanted, ("update-index", "--add", "--remove", "--replace", "-z", "--stdin")),
    ):
        if names:
            git.run(root, *command, stdin=b"".join(os.fsencode(name) + b"\0" for name in names))


def finish_merge(brain: OpenBrain) -> list[str]:
    """Commit the merge that a sync began, or abort it. Returns the files that a person has to settle."""
    root = brain.root
    with brain.store.locked():
        if not (theirs := brain.local.read("merge", Merge).theirs):
            return []
        conflicts = set(git.names(root, "diff", "--name-only", "--diff-filter=U"))
        conflicts -= {name for collection in brain.collections() for name in collection.files}
        if git.try_run(root, "rev-parse", "--quiet", "--verify", "MERGE_HEAD") != theirs:
            _mend_checkout(root, theirs)
        elif conflicts:
            git.run(root, "merge", "--abort")
        else:
            brain.store.check_files_parse()
            summary = changes.tally(changes.described(brain, added_mutations(root, "HEAD", theirs)))
            _stage(brain, merging=True)
            git.run(
                root, "commit", "--quiet", "-m", f"Merge {summary or 'no new mutations'}", now=brain.now()
            )
        brain.local.write("merge", Merge())
    return sorted(conflicts)


def _mend_checkout(root: Path, theirs: str) -> None:
    """Put back the files that a killed `git merge` had removed or emptied, and not yet written."""
    if (
        git.operation_in_progress(root)
        or git.try_run(root, "merge-base", "--is-ancestor", theirs, "HEAD") is not None
    ):
        return
    ours = git.names(root, "ls-tree", "-r", "--name-only", "HEAD")
    for name in git.names(root, "diff", "--name-only", "--no-renames", "HEAD", theirs):
        path = root / name
        if files.leads_outside(path, root) or (path.exists() and path.stat().st_size):
            continue
        if name in ours:
            git.run(root, "checkout", "--quiet", "HEAD", "--", f":(literal){name}")
        else:
            path.unlink(missing_ok=True)


def _message(brain: OpenBrain, names: list[str]) -> str:
    staged = added_mutations(brain.root, "--cached")
    if not staged:
        return "Start the brain" if ".gitattributes" in names else one_line(f"Update {', '.join(names)}", 72)
    news = changes.notable_changes(brain, staged)
    named = {change.id for change in news}
    told = news + changes.described(brain, (mutation for mutation in staged if mutation.id not in named))
    body = [f"- {change}" for change in told[:LISTED]]
    if len(staged) > LISTED:
        body.append(f"- and {len(staged) - LISTED} more: see `brain log`")
    return "\n".join([one_line(_subject(news, told), 72), "", *body])


def _subject(news: list[Change], told: list[Change]) -> str:
    """A commit's subject line, which names the most notable change."""
    if lesson := next((each for each in news if (each.kind, each.type) == ("lesson", "learn")), None):
        return f"Learn: {lesson.reason}"
    if notable := [each for each in news if each.kind != "reflection"]:
        first = notable[0]
        verb = "Start" if first.type == "neurogenesis" else first.type.capitalize()
        alike = {each.target for each in notable if (each.kind, each.type) == (first.kind, first.type)}
        if len(alike) > 1:
            return f"{verb} {count(len(alike), first.kind)}"
        return f"{verb} {_named(first)}: {first.reason}"
    return f"Reflect on {news[0].reason}" if news else f"Update {_named(told[0])}: {told[0].reason}"


def _named(change: Change) -> str:
    """A changed item's kind, with its id unless that is only a hash."""
    return change.kind if set(change.target) <= set(hexdigits) else f"{change.kind} {change.target}"


def added_mutations(root: Path, *versions: str) -> list[Mutation]:
    """The log lines that `git diff VERSIONS` adds."""
    diff = git.run(root, "diff", "--unified=0", "--no-color", "--no-ext-diff", *versions, "--", log.FOLDER)
    found = []
    for line in diff.split("\n"):
        if line.startswith("+{"):
            with suppress(AlteredLineError, TornLineError):
                found.append(unseal(line[1:].rstrip().encode()))
    return found


def merge_driver() -> str:
    # -P: the brain's own folder must never be a place that Python imports from.
    return f"{shlex.quote(sys.executable)} -P -m cortex._merge %O %A %B %P"


def install_merge_driver(root: Path) -> None:
    """Register our merge driver in the repository's git config, unless it is there.

    Git does not clone its configuration, so each working copy needs this once.
    """
    config = root / ".git" / "config"
    if not (config.is_file() and os.fsencode(merge_driver()) in config.read_bytes()):
        git.run(root, "config", "merge.plainbrain.driver", merge_driver())
