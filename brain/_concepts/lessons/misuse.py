"""Causes that lie in how a program was called."""

import re
from collections.abc import Callable

from msgspec.structs import replace

from brain._concepts.lessons import places, quirks, signs
from brain._concepts.lessons.blame import option_named
from brain._concepts.lessons.cause import Cause
from brain._concepts.lessons.diagnosis import Diagnosis
from brain._concepts.lessons.model import Trigger
from brain._concepts.lessons.reading import quoted, signature
from brain._senses import programs
from brain._senses.programs import head
from brain._senses.shell import Step, program_name
from brain._senses.text import one_line
from brain._senses.triggers import parts


def _program(found: Diagnosis) -> Cause:
    step, name = found.step, found.step.program
    if "/" in step.words[0] or "\\" in step.words[0]:
        return places.missing_path(found)
    if step.runner:
        return _needs(found)
    if foreign := quirks.foreign_command(found):
        return foreign
    summary = f"`{one_line(name, 60)}` is not installed here, or not on PATH: {quoted(found.line)}."
    return Cause("program", name, summary, [Trigger(command=name, probe="program")], not programs.asks(step))


def _needs(found: Diagnosis) -> Cause:
    """A program that some other program runs is missing."""
    step, name = found.step, one_line(found.word, 60)
    trigger = Trigger(command=step.runner, mentions=name) if step.runner else Trigger(command=head(step))
    summary = f"`{trigger.command}` cannot find `{name}`: {quoted(found.line)}."
    return Cause("needs", name, summary, [trigger], sure=not found.hidden)


def _option(found: Diagnosis) -> Cause:
    step = found.step
    flag = option_named(step, found.word) or found.word
    command = head(step, before=next((word for word in step.words if word.partition("=")[0] == flag), flag))
    signer = program_name(
        found.line.partition(":")[0]
    )  # It may be behind a wrapper that is not known as one.
    subject = f"{signer if signer in step.words else step.program} {flag}"
    refused = f"`{command} {one_line(flag, 60)}` is not accepted here: {quoted(found.line)}."
    summary = " ".join(filter(None, (refused, _behind(found), signs.OPTION_HINTS.get(subject))))
    trigger = Trigger(command=command, has=(flag,))
    return Cause("option", subject, summary, [trigger], sure=not programs.under_development(step))


def _behind(found: Diagnosis) -> str:
    """A usage line can show that an alias or a hook put another program in the way."""
    usage = next(found.output.find("^usage: {}"), None)
    other = program_name(usage.word) if usage else ""
    innocent = not other.isalnum() or other in found.step.simple.text or found.step.program in other
    return "" if innocent else f"It is run through `{one_line(other, 40)}`."


def _subcommand(found: Diagnosis) -> Cause:
    if "/" in found.word or "." in found.word:  # A file, where a subcommand should have come first.
        return _failing(replace(found, kind="arguments", word=""))
    trigger = _naming(found.step, found.word)
    summary = f"`{trigger}` does not exist here: {quoted(found.line)}."
    return Cause("subcommand", str(trigger), summary, [trigger], not programs.under_development(found.step))


def _script(found: Diagnosis) -> Cause:
    if not found.word:
        return _failing(found)
    step, trigger = found.step, _naming(found.step, found.word)
    here = [Trigger(command=trigger.command, has=trigger.has, folder=step.folder)] if step.folder else []
    summary = f"`{trigger}` is not defined where it was run: {quoted(found.line)}."
    name = found.word.rpartition(":")[2] if found.word[0] == ":" else found.word  # Less Gradle's `:module:`.
    return Cause("script", f"{step.program} {name}", summary, [trigger, *here])


def _module(found: Diagnosis) -> Cause:
    """Missing from a one-off script, a module is not installed. From the project's code, it may be a bug."""
    step = found.step
    name = one_line(found.word if found.word.startswith("@") else re.split(r"[./]", found.word)[0], 60)
    importing = rf"(import|from|require|-m|-M|-r|use|,)[ ('\"]{{0,3}}{re.escape(name)}\b"
    if step.program in programs.INTERPRETERS and re.search(
        importing, step.simple.text + step.simple.document
    ):
        summary = f"`{step.program}` cannot import `{name}` here: {quoted(found.line)}."
        return Cause("module", name, summary, [Trigger(command=step.program, mentions=name)])
    summary = f"`{head(step)}` cannot import `{name}`: {quoted(found.line)}."
    return Cause("module", name, summary, [Trigger(command=head(step))], sure=False)


def _schema(found: Diagnosis) -> Cause:
    step, name = found.step, one_line(found.word, 60)
    summary = f"The database has no `{name}`: {quoted(found.line)}. Read its schema first."
    return Cause("schema", name, summary, [Trigger(command=step.program, mentions=name)], sure=False)


def _endpoint(found: Diagnosis) -> Cause:
    step = found.step
    url = next((word for word in step.words[1:] if word.count("/") >= 2 and " " not in word), "")
    if not url:
        return _failing(found)
    pattern = re.sub(r"(?<=/)\d+(?=/|$)", "*", url[:200])
    summary = f"The server refuses `{head(step)} {one_line(pattern, 80)}`: {quoted(found.line)}."
    return Cause("endpoint", pattern, summary, [Trigger(command=head(step), has=(pattern,))], sure=False)


def _failing(found: Diagnosis) -> Cause:
    """A call that fails for a reason which only its own error explains."""
    step = found.step
    summary = f"`{programs.shown(step, 60)}` fails: {quoted(found.line, 160)}."
    if found.kind == "setup":
        subject = found.sign
    elif found.kind in ("arguments", "value"):
        subject = f"{head(step)} {found.sign}"
    else:
        subject = f"{head(step)} {signature(found.line, programs.operands(step))}"
    named = found.kind in ("setup", "arguments", "value", "script")
    sure = named and not (found.hidden or programs.under_development(step))
    return Cause(found.kind, subject, summary, _like(found), sure)


def _like(found: Diagnosis) -> list[Trigger]:
    """Triggers for calls that are like this one, beginning with what the error names."""
    step, command = found.step, head(found.step)
    holding = (word for word in step.words[1:] if found.word and found.word in (word, *parts(word)))
    if given := next(holding, None):
        return [
            Trigger(command=head(step, before=given), has=(*_with_its_flag(step, given)[:-1], found.word))
        ]
    flags = (*sorted(set(programs.flags(step)))[:4], *(["--"] if "--" in step.words else []))
    said = re.findall(r"[\w-]+", found.line.lower())
    named = tuple(flag for flag in flags if flag in said or flag[2:] in said)
    broadest = named or (() if found.kind == "setup" and command not in programs.INTERPRETERS else flags)
    wrong_words = found.kind in ("arguments", "usage")  # Then the bare command is surely innocent.
    options = [each for each in dict.fromkeys([broadest, flags]) if each or not wrong_words]
    options += [(*flags, word) for word in programs.short_operands(step)[:1]]
    return [Trigger(command=command, has=words) for words in options]


def _refused(found: Diagnosis) -> Cause:
    if sleeping := quirks.leading_sleep(found):
        return sleeping
    summary = f"The host refuses `{programs.shown(found.step, 50)}`: {quoted(found.line, 160)}."
    command, like = Trigger(command=head(found.step)), _like(found)
    specific = any(word in (found.word, *found.line.split()) for word in like[0].has)
    # One rule may refuse many commands, and then its words are the same for all.
    subject = command.command if command.program in found.line.split() else signature(found.line)
    return Cause("refused", subject, summary, like if specific else [command, *like])


def _naming(step: Step, word: str) -> Trigger:
    """A trigger for a word that is either the next subcommand or the value of an option."""
    command = head(step, before=word)
    operands = [each for each in step.words[1:] if not each.startswith("-")]
    before = step.words[step.words.index(word) - 1] if word in step.words else ""
    if operands[len(command.split()) - 1 :][:1] == [word] and not (before[:1] == "-" and " " in command):
        return Trigger(command=f"{command} {word}")
    return Trigger(command=command, has=_with_its_flag(step, word))


def _with_its_flag(step: Step, word: str) -> tuple[str, ...]:
    before = step.words[step.words.index(word) - 1] if word in step.words[1:] else ""
    return (before, word) if before.startswith("-") and not word.startswith("-") else (word,)


CAUSES: dict[str, Callable[[Diagnosis], Cause]] = {
    "arguments": _failing,
    "endpoint": _endpoint,
    "module": _module,
    "needs": _needs,
    "option": _option,
    "program": _program,
    "refused": _refused,
    "schema": _schema,
    "script": _script,
    "setup": _failing,
    "subcommand": _subcommand,
    "unexplained": _failing,
    "usage": _failing,
    "value": _failing,
}
