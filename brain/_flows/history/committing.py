"""Committing what changed, under a message that says what was learned."""

import os
import shlex
import sys
from contextlib import suppress
from pathlib import Path
from string import hexdigits

from brain._flows import changes
from brain._flows.changes import Change
from brain._senses.text import count, one_line
from brain._store import git, log
from brain._store.mind import Mind
from brain._store.mutation import AlteredLineError, Mutation, TornLineError, unseal

LISTED = 40  # Changes named in a commit's body.


def commit(mind: Mind) -> bool:
    """Commit the brain's own repository, if it has one. Returns whether there was anything to commit."""
    root = mind.root
    if mind.dry or not git.is_repository(root) or git.is_midway(root) or git.is_locked(root):
        return False
    install_merge_driver(root)
    if not git.run(root, "status", "--porcelain", "--untracked-files=normal"):
        return False
    with mind.store.locked():
        # A file that does not parse stays out, or a sync would carry it to every clone.
        broken = [
            name for each in mind.collections() if each.name in mind.store.broken for name in each.files
        ]
        git.run(root, "add", "--all", "--", ".", *(f":(exclude){name}" for name in broken))
        if not (names := git.run(root, "diff", "--cached", "--name-only").splitlines()):
            return False
        git.run(root, "commit", "--quiet", "--no-verify", "--message", _message(mind, names), now=mind.now())
    return True


def _message(mind: Mind, names: list[str]) -> str:
    staged = added_mutations(mind.root, "--cached")
    if not staged:
        return "Start the brain" if ".gitattributes" in names else one_line(f"Update {', '.join(names)}", 72)
    news = changes.news(mind, staged)
    named = {change.id for change in news}
    told = news + changes.described(mind, (mutation for mutation in staged if mutation.id not in named))
    body = [f"- {change}" for change in told[:LISTED]]
    if len(staged) > LISTED:
        body.append(f"- and {len(staged) - LISTED} more: see `brain log`")
    return "\n".join([one_line(_subject(news, told), 72), "", *body])


def _subject(news: list[Change], told: list[Change]) -> str:
    """The one thing that a person would most want to know."""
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
    """An id that is only a hash says nothing to a reader."""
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


def install_merge_driver(root: Path) -> None:
    """Git does not clone its configuration, so each working copy needs this once."""
    # -P: the brain's own folder must never be a place that Python imports from.
    driver = f"{shlex.quote(sys.executable)} -P -m cortex._merge %O %A %B %P"
    config = root / ".git" / "config"
    if not (config.is_file() and os.fsencode(driver) in config.read_bytes()):
        git.run(root, "config", "merge.plainbrain.driver", driver)
