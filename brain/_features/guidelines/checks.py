"""A guideline's check: the user's changes to it, its record, and compiling it for the hook."""

import shlex
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from brain._core.brain import OpenBrain
from brain._features.guidelines.model import (
    GUIDELINES,
    LONGEST_TEXT,
    SUGGESTED,
    Check,
    Guideline,
    find_in_state,
    in_state,
)
from brain._senses import files
from brain._senses.errors import InputError
from brain._senses.hook import checks as compiled_checks
from brain._senses.text import one_line, quote
from brain._store.approval import require_user


class Receipt(msgspec.Struct, frozen=True):
    """How often the user said a guideline before and since approving it, and how often its check refused."""

    said_before: int
    said_since: int
    fired: int


def made(never: Iterable[str], before: Iterable[str], needs: Iterable[str], at_finish: bool) -> Check | None:
    """The check that these options describe, or None if there are none. An unsound one is an InputError."""
    check = Check(tuple(never), tuple(before), tuple(needs), at_finish)
    if check == Check():
        return None
    if cause := problem(check):
        raise InputError(cause)
    return check


def problem(check: Check) -> str:
    """Why a check cannot act, or "" if it can."""
    from brain._senses.shell import patterns

    never, before, needs = check.commands()
    if not (never or before or check.at_finish):
        return "A check has to say when it acts: --before COMMAND, --at-finish or --never COMMAND."
    if needs and not (before or check.at_finish):
        return "--needs goes with --before or --at-finish."
    for pattern in (*never, *before, *needs):
        parts = patterns.parsed(pattern) if len(pattern) <= LONGEST_TEXT else []
        if not parts or parts[0].simple.words[0].startswith("-"):
            return f'{quote(pattern)} is not a command. Start with the program, as in "git push --force".'
        if pattern in needs and any(each.after not in ("", "&&") for each in parts):
            return f"{quote(pattern)} can hide a failure. Give --needs one command, or join several with &&."
    if both := [need for need in needs for each in never if patterns.find(each, patterns.parsed(need))]:
        return f"{quote(both[0])} is both needed and ruled out."
    return ""


def attach(brain: OpenBrain, id: str, check: Check | None) -> Guideline:
    """Give an active guideline this check in place of any other, or with None remove its check."""
    with brain.transaction() as tx:
        guideline = find_in_state(brain, id, "active") if check else _checked(brain, id)[0]
        if check is None:
            return tx.change(GUIDELINES, guideline.id, "uncheck", guideline.text, unset=["check"])
        return tx.change(
            GUIDELINES, guideline.id, "check", f"{guideline.text} ({check})", set={"check": check}
        )


def pause(brain: OpenBrain, id: str, paused: bool) -> Guideline:
    with brain.transaction() as tx:
        guideline, check = _checked(brain, id)
        wanted = {"check": replace(check, paused=paused)}
        return tx.change(
            GUIDELINES, guideline.id, "pause" if paused else "resume", guideline.text, set=wanted
        )


def waive(brain: OpenBrain, id: str) -> Guideline:
    from brain._senses.hook import enforcement

    require_user(brain.store.actor, "waive a check")
    guideline, _ = _checked(brain, id)
    if not brain.dry:
        enforcement.waive(str(brain.root), guideline.id, brain.now())
    return guideline


def fired(brain: OpenBrain, guideline: Guideline) -> int:
    """How often a guideline's check has refused, with the refusals that no tick has counted yet."""
    return guideline.fired + sum(id == guideline.id for id, _ in _uncounted(brain))


def catch_up(brain: OpenBrain) -> None:
    """Count the refusals that the hook noted, and drop the suggestions that new activity has outdated."""
    if brain.activity.has_unread(SUGGESTED):
        brain.local.write(SUGGESTED, {})
        brain.activity.advance(SUGGESTED, brain.activity.end())
    if not (noted := list(_uncounted(brain))):
        return
    with brain.transaction() as tx:
        for id, path in noted:
            if brain.store.get(GUIDELINES, id):
                tx.change(GUIDELINES, id, "fire", "its check refused", add={"fired": 1}, once=path.stem)
    for _, path in () if brain.dry else noted:
        path.unlink(missing_ok=True)


def compiled(brain: OpenBrain) -> list[dict[str, Any]]:
    """The checks that act, as `_senses/hook/checks.py` reads them."""
    return [
        record(each.check) | {"id": each.id, "text": one_line(each.text, LONGEST_TEXT)}
        for each in in_state(brain, "active")
        if each.check and not each.check.paused and not problem(each.check)
    ]


def record(check: Check) -> dict[str, Any]:
    """A check's commands, with the words by which a line that concerns it is known without parsing."""
    from brain._senses.shell import patterns

    def hints(commands: list[str]) -> list[list[str]]:
        found = (" ".join(hint) for each in commands for hint in patterns.hints(each))
        return [sorted(compiled_checks.letter_runs(hint)) for hint in found]

    never, before, chains = check.commands()
    to_run = {need: chain for chain in chains for need in _needs_in(chain)}
    return {
        "never": never,
        "before": before,
        "needs": [*to_run],
        "to_run": to_run,
        "at_finish": check.at_finish,
        "guards": hints([*never, *before]),
        "awaits": hints([patterns.folder_and_command(need)[1] for need in to_run]),
    }


def _needs_in(chain: str) -> Iterator[str]:
    """Each command of a chain that has to pass, after a `cd` to its folder if the chain names one."""
    from brain._senses.shell import patterns

    for part in (each for each in patterns.commands(chain, "/project") if not each.moves()):
        folder = (part.steps[-1].folder or "").removeprefix("/project").rstrip("/")
        yield f"cd {shlex.quote(folder)} && {part.simple.text}" if folder else part.simple.text


def publish(brain: OpenBrain) -> list[dict[str, Any]]:
    """Keep the hook's file current, and return its checks. A brain that never had a check has no file."""
    brain.store.index()  # This may rewrite the guidelines' file.
    stamp = files.stamp(brain.root / compiled_checks.SOURCE)
    brain.store.expire()  # An edit since the stamp was taken is then compiled, or else seen as stale.
    checks, path = compiled(brain), brain.root / compiled_checks.COMPILED
    content = msgspec.json.encode({"stamp": stamp, "checks": checks})
    has_any = any(each.check for each in brain.store.items(GUIDELINES))
    is_due = path.read_bytes() != content if path.exists() else has_any
    if is_due and not (brain.dry or brain.store.read_only):
        files.local_folder(brain.root)
        files.replace(path, content)
    return checks


def _checked(brain: OpenBrain, id: str) -> tuple[Guideline, Check]:
    guideline = brain.store.find(GUIDELINES, id)
    if guideline.state != "active" or not guideline.check:
        raise InputError(f"Guideline {guideline.id} has no check in force.")
    return guideline, guideline.check


def _uncounted(brain: OpenBrain) -> Iterator[tuple[str, Path]]:
    """The guideline's id and the file of each refusal that the hook noted."""
    for path in sorted((brain.root / compiled_checks.REFUSALS).glob("*.id")):
        yield path.read_text(encoding="utf-8", errors="replace"), path
