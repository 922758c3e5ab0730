"""Mistakes in how a program was called."""

import re

from msgspec.structs import replace

from brain._features.lessons.error_patterns import quoted
from brain._features.lessons.kinds import common
from brain._features.lessons.kinds.common import generic_cause
from brain._features.lessons.kinds.paths import short_folder
from brain._features.lessons.mistake import Cause, Diagnosis, Kind, Trigger
from brain._senses.shell import programs
from brain._senses.shell.parser import Step, program_name
from brain._senses.shell.programs import head
from brain._senses.shell.triggers import parts
from brain._senses.text import one_line

# Options that only GNU's versions of these programs have.
_OPTION_HINTS = {
    "cat -A": "Use `-vet`.",
    "date -d": "BSD `date` has `-v` and `-j -f`.",
    "grep -P": "Use `-E`, or `perl -ne`.",
    "stat -c": "BSD `stat` has `-f`.",
}


def option_named(step: Step, word: str) -> str | None:
    """The option of a step that an error calls `word`. Parsers drop dashes and split bundles like `-la`."""
    name, flags = word.partition("=")[0].replace("-", ""), programs.flags(step)
    for flag in flags:
        letters = flag.replace("-", "")
        if name == letters or (len(name) > 1 and name.lower() == letters.lower()):
            return flag
    for flag in (flag for flag in flags if len(name) == 1 and flag[1] != "-"):
        if flag[1] == name and flag[1:].isalpha() and len(flag) > 4:
            return flag  # A long option with one dash, as `find` has.
        if name in (flag[1:] if flag[1:].isalpha() else flag[1]):
            return f"-{name}"
    # A parser that knows no long options complains of their second dash.
    return next((flag for flag in flags if flag.startswith("--")), None) if word == "-" else None


def _step_with_option(steps: list[Step], word: str, line: str) -> Step | None:
    given = [step for step in steps if option_named(step, word)]
    given = [
        step
        for step in given
        if not any(other.simple is step.simple for other in given if other.end > step.end)
    ]
    named = [step for step in given if re.search(rf"(^|/){re.escape(step.program)}(\.exe)?:", line)]
    working = [step for step in given if step.program not in programs.READ_ONLY_PROGRAMS]
    return next(iter(named or working or given), None)


def _option(found: Diagnosis) -> Cause:
    step = found.step
    flag = option_named(step, found.word) or found.word
    command = head(step, before=next((word for word in step.words if word.partition("=")[0] == flag), flag))
    signer = program_name(found.line.partition(":")[0])
    inner = (
        signer if signer in step.words[1:] and signer not in command.split() else ""
    )  # As in `ssh a grep`.
    subject = f"{signer if signer in step.words else step.program} {flag}"
    called = f"{command} … {inner}" if inner else command
    refused = f"`{called} {one_line(flag, 60)}` is not accepted here: {quoted(found.line)}."
    summary = " ".join(filter(None, (refused, _wrapper_note(found), _OPTION_HINTS.get(subject))))
    trigger = Trigger(command=command, has=(flag,), mentions=inner)
    return Cause(OPTION, subject, summary, [trigger], sure=not programs.under_development(step))


def _wrapper_note(found: Diagnosis) -> str:
    """A sentence naming the program that an alias or hook put in the way, if a usage line shows one."""
    usage = next(found.output.find("^usage: {}"), None)
    other = program_name(usage.word) if usage else ""
    innocent = not other.isalnum() or other in found.step.simple.text or found.step.program in other
    return "" if innocent else f"It is run through `{one_line(other, 40)}`."


def _repeats_option(found: Diagnosis, step: Step) -> bool:
    """Whether the option has the same spelling, subcommand and side of `--` as when it was rejected."""

    def position(step: Step) -> tuple[str, str, bool] | None:
        flag = option_named(step, found.word)
        return (flag, head(step, before=flag), "--" in step.words) if flag else None

    return step.program == found.step.program and position(step) == position(found.step)


def _score_same_command(found: Diagnosis, step: Step, kept: float) -> float:
    return common.LEAST_SCORE if head(step) == head(found.step) and kept >= 0.5 else 0


OPTION = Kind(
    "option",
    errors="""
        illegal option -- {} | invalid option -- {} | unknown option -- {} | unrecognized option -- {}
        unknown shorthand flag: {} in | flag provided but not defined: {} | unknown switch {}
        unknown flag: {} | unknown flag {} | unknown long flag {} | unrecognized flag {} | invalid flag: {}
        unknown option: {} | unknown option {} | unknown options: {} | unknown switches {} | switch: {}
        unrecognized option: {} | unrecognized option {} | unrecognised option {} | bad option: {}
        invalid option: {} | invalid option {} | illegal option {} | unsupported option {}
        no such option: {} | no such option {} | option {}: is unknown | option {} not recognized
        unrecognized argument: {} | unrecognized arguments: {} | unrecognized command-line option {}
        unknown argument: {} | unknown arguments: {} | unknown argument {} | unexpected argument {}
        found argument {} which wasnt expected | unknown command-line option {} | unknown cli flag: {}
        unknown compiler option {} | unrecognized command or argument {} | the {} option does not exist
        the option {} does not exist | cannot be found that matches parameter name {} | {}: invalid option
        {}: unknown primary | unknown predicate {} | option {} is not supported | {} is not expected in this
        not an option: {} | invalid switch - {} | unknown parameter {} | unknown config option {}
        unrecognized switch: {} | nonexistent flag: {} | unsupported option name ({}) | {}: unknown option
        option {} has been removed | {} option has been removed | option {} was replaced by
    """,
    blame=_step_with_option,
    when_hidden=True,
    cause=_option,
    about_machine=lambda triggers, _: any(each.program in programs.SYSTEM_TOOLS for each in triggers[:1]),
    lists_others="same program",
    exact=True,
    repeats=_repeats_option,
    score_fix=_score_same_command,
    blames="option",
    heeded_by="addition",
)


def _step_with_verb(steps: list[Step], word: str, line: str) -> Step | None:
    candidates = [step for step in steps if step.program not in programs.READ_ONLY_PROGRAMS]
    if not word:
        return common.likeliest_step(candidates, word, line)
    return None if word.startswith("-") else common.step_given(candidates, word, line)


def _verb_trigger(step: Step, word: str) -> Trigger:
    """A trigger for a word that is either the next subcommand or the value of an option."""
    command = head(step, before=word)
    operands = step.non_options
    before = step.words[step.words.index(word) - 1] if word in step.words else ""
    if operands[len(command.split()) - 1 :][:1] == [word] and not (before[:1] == "-" and " " in command):
        return Trigger(command=f"{command} {word}")
    return Trigger(command=command, has=common.with_flag(step, word))


def _subcommand(found: Diagnosis) -> Cause:
    if "/" in found.word or "." in found.word:  # A file, where a subcommand should have come first.
        return _arguments(replace(found, kind=ARGUMENTS, word=""))
    trigger = _verb_trigger(found.step, found.word)
    script = (
        next(iter(programs.operands(found.step)), "") if found.step.program in programs.INTERPRETERS else ""
    )
    called = f"{program_name(script)} {found.word}" if script not in ("", found.word) else trigger
    summary = f"`{one_line(str(called), 80)}` does not exist here: {quoted(found.line)}."
    return Cause(SUBCOMMAND, str(trigger), summary, [trigger], not programs.under_development(found.step))


SUBCOMMAND = Kind(
    "subcommand",
    errors="""
        unrecognized subcommand {} | unknown subcommand: {} | unknown subcommand {} | invalid subcommand {}
        unknown command: docker {} | unknown command: {} | unknown command {} | {}: unknown command
        no such command: {} | no such command {} | no such subcommand: {} | unrecognized command {}
        {} is not a…command | invalid choice: {} | the subcommand {} wasnt recognized | invalid operation {}
        could not find command {} | command {} is not defined | the command {} does not exist
        {} is misspelled or not recognized | expected command but got {} | no command named {}
    """,
    blame=_step_with_verb,
    when_hidden=True,
    cause=_subcommand,
    exact=True,
    blames="verb",
    any_tool_fixes=True,
)


def _script(found: Diagnosis) -> Cause:
    if not found.word:
        return generic_cause(found, sure=True)
    step, trigger = found.step, _verb_trigger(found.step, found.word)
    before = step.words[1 : step.words.index(found.word)] if found.word in step.words else []
    # An option before the script's name, such as `--filter web`, says which part of the project lacks it.
    parts_named = [word.rpartition("=")[2] for word in before if word not in trigger.command.split()]
    part = next((word for word in parts_named if not word.startswith("-")), "")
    trigger = (
        Trigger(command=" ".join([head(step, before=found.word), found.word]), mentions=part)
        if part
        else trigger
    )
    here = [replace(trigger, folder=step.folder)] if step.folder else []
    called = one_line(" ".join([step.program, *before, found.word]) if part else str(trigger), 80)
    where = f"in `{short_folder(step.folder)}`" if step.folder and not part else "here"
    summary = f"`{called}` is not defined {where}: {quoted(found.line)}."
    name = found.word.rpartition(":")[2] if found.word[0] == ":" else found.word  # Less Gradle's `:module:`.
    return Cause(SCRIPT, f"{step.program} {name}", summary, [trigger, *here])


def _score_other_script(found: Diagnosis, step: Step, _kept: float) -> float:
    """Scores a script of the same runner about the same thing, as `docs:api` is for `generate:api`."""
    ours, theirs = head(found.step).split(), head(step).split()
    topic = ours[-1].rpartition(":")[2]
    alike = ":" in ours[-1] and ours[:-1] == theirs[:-1] and theirs[-1].endswith(f":{topic}")
    return common.SAME_PURPOSE_SCORE if alike and ours != theirs else 0


SCRIPT = Kind(
    "script",
    errors="""
        missing script: {} | script not found {} | couldnt find a script named {} | task not found: {}
        no rule to make target {} | no task {} found | task {} not found | task {} does not exist
        does not contain recipe {} | dont know how to build task {} | unknown lifecycle phase {}
        no plugin found for prefix {} | none of the selected packages has a {} script | unknown target {}
        could not find task {} | cannot find configuration for task {} | the task {} could not be found
        command {} not found | no workspaces found | cannot locate tasks that match {} | task {} is ambiguous
        unrecognized command {} | not a valid command: {} | could not find lane {} | no such task: {}
        no such target {} | no step named {}
    """,
    blame=_step_with_verb,
    when_hidden=True,
    cause=_script,
    scope="project",
    exact=True,
    is_moved=common.rerun_elsewhere,
    score_fix=_score_other_script,
    blames="verb",
    any_tool_fixes=True,
)


def _score_new_value(found: Diagnosis, step: Step, _kept: float) -> float:
    ours, theirs = set(found.step.words), set(step.words)
    rest = {word for word in ours if found.word not in (word, *parts(word))}
    kept = rest <= theirs or (programs.same_job(found.step, step) and found.word not in step.simple.text)
    return common.SAME_PURPOSE_SCORE if found.word and kept and ours - theirs else 0


VALUE = Kind(
    "value",
    errors="""
        unknown json field: {} | invalid value {} for | unrecognized file type: {} | could not add label: {}
        no bin target named {} | no test target named {} | no example target named {} | no such service: {}
        package id specification {} did not match | does not contain this feature: {} | invalid value: {}
        no projects matched the filters | project {} not found in root project | no package found with name {}
        could not find the selected project in the reactor: {} | does not contain a scheme named {}
        unable to find a device matching | unable to find a destination matching | role {} does not exist
        database {} does not exist | the config profile ({}) could not be found | context {} does not exist
        doesnt have a resource type {} | failed to load custom reporter from {} | invalid argument {} for
        field {} doesnt exist on type | doesnt accept argument {} | no such remote {} | unknown linters: {}
        project(s) {} not found
    """,
    when_hidden=True,
    cause=lambda found: generic_cause(found, f"{head(found.step)} {found.pattern}", sure=True),
    score_fix=_score_new_value,
)


def _arguments(found: Diagnosis) -> Cause:
    return generic_cause(found, f"{head(found.step)} {found.pattern}", sure=True, bare="never")


ARGUMENTS = Kind(
    "arguments",
    errors="""
        accepts…arg(s), received | requires at least…arg | requires exactly…arg | too many arguments
        arguments are required | required arguments were not provided | required flag(s) | missing required
        error: missing argument | error: missing option | requires an argument | flag needs an argument
        cannot be used with | not allowed with argument | mutually exclusive
        illegal line count -- {} | illegal time format | must come before non-option
        unexpected argument {} | error parsing flag {} | cannot read file system information for %
        no library targets found | a positional parameter cannot be found
        only one…may be used | input must be provided | contains more than one project
        could not determine which binary to run | invalid argument/option | required when not running
    """,
    cause=_arguments,
)
USAGE = Kind(
    "usage",
    errors="^usage: | ^usage of",
    cause=lambda found: generic_cause(found, bare="never"),
    names_cause=False,
    correctable=True,
)


def _step_mentioning(steps: list[Step], word: str, _line: str) -> Step | None:
    return next((step for step in steps if word in step.simple.text + step.simple.document), None)


def _schema(found: Diagnosis) -> Cause:
    name = one_line(found.word, 60)
    summary = f"The database has no `{name}`: {quoted(found.line)}. Read its schema first."
    return Cause(SCHEMA, name, summary, [Trigger(command=found.step.program, mentions=name)], sure=False)


SCHEMA = Kind(
    "schema",
    errors="""
        no such column: {} | no such table: {} | column {} does not exist | relation {} does not exist
        unknown column {} in | invalid column name {}
    """,
    blame=_step_mentioning,
    cause=_schema,
    scope="project",
    needs_sessions=True,
)


def _endpoint(found: Diagnosis) -> Cause:
    step = found.step
    url = next((word for word in step.words[1:] if word.count("/") >= 2 and " " not in word), "")
    if not url:
        return generic_cause(found)
    pattern = re.sub(r"(?<=/)\d+(?=/|$)", "*", url[:200])
    summary = f"The server refuses `{head(step)} {one_line(pattern, 80)}`: {quoted(found.line)}."
    trigger = Trigger(command=head(step), has=(pattern,))
    # With a number in it, the path has a form that can be wrong. Without, the thing may just not exist.
    return Cause(ENDPOINT, pattern, summary, [trigger], sure="/*/" in pattern, unless=trigger)


ENDPOINT = Kind(
    "endpoint",
    errors="(http 404) | (http 405) | (http 422) | returned error: 404 | returned error: 405",
    cause=_endpoint,
    scope="project",
)

# An error that matches no pattern.
UNEXPLAINED = Kind(
    "unexplained",
    correctable=True,
    names_cause=False,
    is_feedback=lambda found: programs.reports_code_problem(found.step, found.output.text),
    is_moved=lambda found, step, _: step.words == found.step.words and step.folder != found.step.folder,
)

# A call that works once it is edited, whatever its error said. `corrections` finds its causes.
CORRECTED = Kind(
    "corrected", scope="project", names_cause=False, lists_others="any", by_correction=True, always_fails=True
)
