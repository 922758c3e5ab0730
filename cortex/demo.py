"""`brain demo`."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import indent, wrap
from typing import Any

import click

from brain import Brain, InputError
from brain._app.changes import Change
from brain._senses import consent
from cortex import _demo_history as history
from cortex._command import Result, command
from cortex._show import bold, dim

HOST = "claude-code"
_INHERITED = ("PATH", "BRAIN_NOW", "NO_COLOR", "PYTHONPATH", "SYSTEMROOT")


@command("demo", example="brain demo\nbrain demo --keep ./tour", opens=False)
@click.option(
    "--keep", type=click.Path(file_okay=False, path_type=Path), help="Leave the brain in this folder."
)
def main(keep: Path | None) -> Result:
    """Watch it learn from ten invented days of an agent's work.

    The real commands and the real hook run in a temporary folder, and touch nothing else.
    """
    if keep and (keep / ".brain").exists():
        raise InputError(f"{keep} already holds a brain. Name a new folder.")
    with TemporaryDirectory() as home:
        shop = Path(home).resolve() / "shop"
        with _at_home(shop.parent):
            days = history.live_through(shop)
            brain = Brain.open(shop / ".brain")
            consent.record(HOST, None, True)
            text = [*_rule(brain, shop), *_repair(shop), *_loop(days), *_diff(brain)]
            brain.tick()
            briefing = brain.context()
        if keep:
            shutil.copytree(brain.path, keep / ".brain")
    ending = f"Look around: brain --brain {keep} status" if keep else "Put it to work: brain setup"
    text += [_heading("Every session starts with a briefing"), indent(briefing.text, "  "), ending]
    return Result({"days": days, "briefing": briefing}, ["Ten invented days of work on a web shop.", *text])


@contextmanager
def _at_home(home: Path) -> Iterator[None]:
    """Work in a scratch home, out of reach of the user's own brains, settings and judges."""
    outside = dict(os.environ)
    os.environ.clear()
    os.environ.update({name: outside[name] for name in _INHERITED if name in outside})
    os.environ.update(HOME=str(home), USERPROFILE=str(home), PYTHONUTF8="1")
    try:
        with chdir(home):
            yield
    finally:
        os.environ.clear()
        os.environ.update(outside)


def _rule(brain: Brain, shop: Path) -> Iterator[str]:
    yield _heading("A rule that you keep repeating is proposed, approved and kept")
    yield from _typed(shop, "inbox", "list")
    yield from _typed(shop, "inbox", "approve", brain.guidelines.list()[0].id, "--yes")
    yield from _tried(shop, history.PUSH.command)
    yield from _tried(shop, f"{history.LINT.command} && {history.PUSH.command}")


def _repair(shop: Path) -> Iterator[str]:
    yield _heading("A known mistake is repaired before it happens")
    days = ", ".join(str(number) for number, day in enumerate(history.DAYS, 1) if history.LOST in day.calls)
    yield f"  On days {days} this call failed, because the shell was in web/ already. Today:"
    yield from _tried(shop / history.LOST.folder, history.LOST.command)


def _loop(days: list[list[Change]]) -> Iterator[str]:
    yield _heading("An open question finds its answer")
    for number, changes in enumerate(days, 1):
        for change in changes:
            if (change.kind, change.type) == ("loop", "close"):
                yield f"  Day {number}: {_wrapped(change.reason, 9)}"


def _diff(brain: Brain) -> Iterator[str]:
    if (brain.path / ".git").exists():
        yield _heading("It is all plain files, and your approval is a git diff")
        yield f"  {dim('$')} git -C .brain diff habits/guidelines.json"
        diff = _run(brain.path, "git", "--git-dir=.git", "diff", "--unified=1", "habits/guidelines.json")
        yield from (f"  {line}" for line in diff.splitlines() if line.startswith(("  ", "+ ", "- ")))


def _heading(text: str) -> str:
    return f"\n{bold(text)}\n"


def _typed(shop: Path, name: str, *arguments: str) -> Iterator[str]:
    """A command as the owner types it, and what it prints."""
    yield f"  {dim('$')} {shlex.join(['brain', name, *arguments])}"
    yield indent(_run(shop, sys.executable, "-m", f"cortex.{name}", *arguments).rstrip(), "  ")


def _tried(folder: Path, call: str) -> Iterator[str]:
    """A call as the agent makes it, and what the hook answers."""
    answer = _hook(folder, "PreToolUse", call, {"command": call})
    if answer.get("permissionDecision") != "deny":
        _hook(folder, "PostToolUse", call, answer.get("updatedInput", {"command": call}))
    said = answer.get("permissionDecisionReason") or answer.get("additionalContext") or "(lets it through)"
    yield f"  {dim('agent:')} {call}"
    yield f"  {dim('hook:')}  {_wrapped(said.replace(os.environ['HOME'], '~'), 9)}"


def _hook(folder: Path, moment: str, id: str, call: dict[str, str]) -> Any:
    payload = {"hook_event_name": moment, "session_id": "demo-today", "cwd": str(folder)}
    sent = json.dumps(payload | {"tool_name": "Bash", "tool_use_id": id, "tool_input": call})
    answer = _run(folder, sys.executable, "-m", "cortex._hook", HOST, sent=sent)
    return json.loads(answer or "{}").get("hookSpecificOutput", {})


def _wrapped(text: str, margin: int) -> str:
    return f"\n{' ' * margin}".join(wrap(text, 100 - margin))


def _run(folder: Path, *program: str, sent: str = "") -> str:
    return subprocess.run(
        program, cwd=folder, input=sent, capture_output=True, encoding="utf-8", check=True
    ).stdout


if __name__ == "__main__":
    main()
