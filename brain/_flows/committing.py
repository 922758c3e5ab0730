"""Committing what changed, under a message that says what was learned."""

import os
import shlex
import sys
from contextlib import suppress
from pathlib import Path

from brain._flows import changes
from brain._senses.text import one_line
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
        git.run(root, "add", "--all")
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
    headline = [change for change in news if change.kind != "reflection"] or told
    lesson = next((change for change in headline if change.type == "learn"), None)
    subject = str(headline[0]) if len(headline) == 1 else changes.tally(headline)
    subject = f"Learn: {lesson.reason}" if lesson else subject
    body = [f"- {change}" for change in told[:LISTED]]
    if len(staged) > LISTED:
        body.append(f"- and {len(staged) - LISTED} more: see `brain log`")
    return "\n".join([one_line(subject[0].upper() + subject[1:], 72), "", *body])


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
