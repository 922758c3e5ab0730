"""`brain lessons`."""

from collections.abc import Callable, Iterator
from typing import Any

import click
from click.decorators import FC

from brain import Brain
from brain._api.lessons import Failure, Lesson
from brain._features.lessons.receipts import CAVEAT
from brain._senses import clock
from brain._senses.text import ago, count, one_line
from cortex._command import Result
from cortex._group import group
from cortex._options import finished_option
from cortex._show import bold, columns, dim, moment, nothing

_FAILURES_SHOWN = 5
_UNTRIED = "These are costs, not savings: the agent has had no chance to heed any of these lessons."


@group("lessons")
def main() -> None:
    """See and correct what has been learned from mistakes."""


def _repeated(flag: str, metavar: str, help: str) -> Callable[[FC], FC]:
    """An option that can be repeated. It is None if not given, which `edit` takes for "leave as it is"."""
    return click.option(
        f"--{flag}",
        f"{flag}s",
        metavar=metavar,
        multiple=True,
        help=f"{help} Can be repeated.",
        callback=lambda _ctx, _option, given: given or None,
    )


def _parts(function: FC) -> FC:
    """The options that `add` and `edit` share."""
    for option in (
        _repeated("shell", "NAME", "Only in this shell."),
        _repeated("system", "NAME", "Only on linux, macos or windows."),
        _repeated("trigger", "COMMAND", "Warn before calls like this one."),
        click.option("--fix", metavar="COMMAND", help="What to run instead."),
    ):
        function = option(function)
    return function


@main.command("list", example="brain lessons")
@finished_option("retired, dismissed and merged")
def list_(brain: Brain, finished: bool) -> Result:
    """List the lessons, the costliest first, each with its record."""
    lessons = brain.lessons.list(finished=finished)
    if not lessons:
        hint = "They come from failed calls: try `brain import`, and then `brain tick`."
        hint += "\n`brain --global lessons` lists those that hold in every project."
        return Result(lessons, nothing("lessons", hint, finished=finished))
    entries = ["\n  ".join([_heading(each), each.text, *map(dim, _record(each))]) + "\n" for each in lessons]
    is_tried = any(each.receipt.since.chances or each.receipt.prevented for each in lessons)
    return Result(lessons, [*entries, dim(CAVEAT if is_tried else _UNTRIED)])


@main.command("show", example="brain lessons show python-program")
@click.argument("id")
def show(brain: Brain, id: str) -> Result:
    """Show a lesson's triggers, record and latest failures."""
    lesson = brain.lessons.get(id)
    return Result(lesson, _details(lesson, brain.lessons.failures(lesson.id)))


@main.command(
    "add",
    example='brain lessons add "This project uses pnpm." --trigger "npm install" --fix "pnpm install"',
    dry_run=True,
)
@click.argument("text", nargs=-1, required=True)
@_parts
def add(brain: Brain, text: tuple[str, ...], **parts: Any) -> Result:
    """Write a lesson yourself.

    A trigger matches calls of that program and subcommand that hold its other words, in any order.
    """
    return _said("Added", brain.lessons.add(" ".join(text), **parts))


@main.command("edit", example='brain lessons edit python-program --fix "uv run python"', dry_run=True)
@click.argument("id")
@click.option("--text", help="What fails, and why.")
@_parts
def edit(brain: Brain, id: str, **parts: Any) -> Result:
    """Change a lesson. An empty value clears that part."""
    return _said("Edited", brain.lessons.edit(id, **parts))


@main.command("merge", example="brain lessons merge pip-program python-program", dry_run=True)
@click.argument("id")
@click.argument("into")
def merge(brain: Brain, id: str, into: str) -> Result:
    """Fold the lesson ID into another that has the same cause."""
    return _said("Merged into", brain.lessons.merge(id, into))


@main.command("dismiss", example='brain lessons dismiss gti-program "A typo"', dry_run=True)
@click.argument("id")
@click.argument("reason", nargs=-1)
def dismiss(brain: Brain, id: str, reason: tuple[str, ...]) -> Result:
    """Drop a lesson for good."""
    return _said("Dismissed", brain.lessons.dismiss(id, " ".join(reason)))


@main.command("stop", example="brain lessons stop python-program", dry_run=True)
@click.argument("id")
@click.option("--off", is_flag=True, help="Go back to reminding.")
def stop(brain: Brain, id: str, off: bool) -> Result:
    """Have the hook refuse the calls that meet a trigger."""
    lesson = brain.lessons.stop(id, off=off)
    does = (
        f"now refuses calls that match: {'; '.join(lesson.triggers)}" if lesson.stop else "now only reminds."
    )
    return Result(lesson, f"{lesson.id} {does}")


@main.command("backtest", example='brain lessons backtest\nbrain lessons backtest --trigger "npm install"')
@click.argument("id", required=False)
@click.option("--trigger", metavar="COMMAND", help="Try a trigger that no lesson has yet.")
def backtest(brain: Brain, id: str | None, trigger: str | None) -> Result:
    """Try triggers on the kept activity.

    Says how many mistakes each would have caught, and how many good calls it would have interrupted.
    """
    results = brain.lessons.backtest(id, trigger=trigger)
    if not results:
        return Result(results, "No lesson has a trigger yet.")
    rows = [[bold(name) for name in ("", "caught", "missed", "interrupted", "failed otherwise")]]
    for each in results:
        counts = (each.caught, each.missed, each.interrupted, each.failed_otherwise)
        rows.append([each.id or each.triggers[0], *map(str, counts)])
    examples = [f"Would have interrupted: {call}" for call in results[0].interruptions if id or trigger]
    note = f"Over {count(results[0].calls, 'call')}, including those that the triggers were learned from."
    return Result(results, [*columns(rows), *examples, dim(note)])


def _said(verb: str, lesson: Lesson) -> Result:
    return Result(lesson, f"{verb} {lesson.id}: {lesson.text}")


def _heading(lesson: Lesson) -> str:
    facts = []
    if lesson.state != "active":
        facts.append(f"{lesson.state} into {lesson.merged_into}" if lesson.merged_into else lesson.state)
    if lesson.failures:
        failed = f"{count(lesson.failures, 'failure')} in {count(lesson.sessions, 'session')}"
        facts += [f"cost {lesson.cost}", f"{failed}, last {ago(lesson.last_failed, clock.now())}"]
    if lesson.stop:
        facts.append("stops calls")
    return f"{bold(lesson.id)}  {dim('; '.join(facts))}".rstrip()


def _record(lesson: Lesson) -> list[str]:
    """Its receipt, if anything has happened since the agent was told."""
    return [lesson.receipt.text] if lesson.receipt.since.chances or lesson.receipt.prevented else []


def _details(lesson: Lesson, failures: list[Failure]) -> Iterator[str]:
    yield f"{_heading(lesson)}\n{lesson.text}\n"
    places = [", ".join(names) for names in (lesson.systems, lesson.shells) if names]
    parts = {
        "Triggers": lesson.triggers or ["none: it is only briefed"],
        "Holds": [" with ".join(places) or "anywhere"],
        "Pathway": [lesson.pathway],
        "Record": [lesson.receipt.text, dim(CAVEAT)],
        "Failures": [f"{moment(each.ts)}  {one_line(each.call, 90)}" for each in failures[-_FAILURES_SHOWN:]],
    }
    yield from columns(
        ("" if at else dim(label), line) for label, lines in parts.items() for at, line in enumerate(lines)
    )


if __name__ == "__main__":
    main()
