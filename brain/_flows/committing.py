"""Committing what changed, under a message that says what was learned."""

from contextlib import suppress

from brain._flows import changes
from brain._senses.text import one_line
from brain._store import git, log
from brain._store.mind import Mind
from brain._store.mutation import AlteredLineError, Mutation, TornLineError, unseal

LISTED = 40  # Changes named in a commit's body.


def commit(mind: Mind) -> bool:
    """Commit the brain's own repository, if it has one. Returns whether there was anything to commit."""
    root = mind.root
    if mind.dry or not git.is_repository(root) or git.is_midway(root):
        return False
    if not git.run(root, "status", "--porcelain", "--untracked-files=normal"):
        return False
    with mind.store.locked():
        git.run(root, "add", "--all")
        if not (names := git.run(root, "diff", "--cached", "--name-only").splitlines()):
            return False
        git.run(root, "commit", "--quiet", "--no-verify", "--message", _message(mind, names), now=mind.now())
    return True


def _message(mind: Mind, names: list[str]) -> str:
    staged = _staged_mutations(mind)
    if not staged:
        return "Start the brain" if ".gitattributes" in names else one_line(f"Update {', '.join(names)}", 72)
    news = changes.news(mind, staged)
    told = (
        news + [change for change in changes.described(mind, staged) if change not in news[:LISTED]][:LISTED]
    )
    headline = news or told
    subject = str(headline[0]) if len(headline) == 1 else changes.tally(headline)
    body = [f"- {change}" for change in told[:LISTED]]
    if len(staged) > LISTED:
        body.append(f"- and {len(staged) - LISTED} more: see `brain log`")
    return "\n".join([one_line(subject[0].upper() + subject[1:], 72), "", *body])


def _staged_mutations(mind: Mind) -> list[Mutation]:
    diff = git.run(
        mind.root, "diff", "--cached", "--unified=0", "--no-color", "--no-ext-diff", "--", log.FOLDER
    )
    found = []
    for line in diff.split("\n"):
        if line.startswith('+{"id"'):
            with suppress(AlteredLineError, TornLineError):
                found.append(unseal(line[1:].encode()))
    return found
