"""Finds the small edit that made a failed call work, with no knowledge of the program or its errors."""

import re
from difflib import SequenceMatcher

from msgspec import Struct
from msgspec.structs import replace

from brain._features.lessons import fixes
from brain._features.lessons.calls import Call
from brain._features.lessons.error_patterns import IN_BACKGROUND, NO_ANSWER, TEST_REPORT, TRANSIENT
from brain._features.lessons.fixes import Fix
from brain._features.lessons.kinds.common import with_flag
from brain._features.lessons.kinds.host import HANG, TOOL, was_only_slow
from brain._features.lessons.kinds.paths import short_folder
from brain._features.lessons.kinds.shell import PIPED
from brain._features.lessons.kinds.usage import CORRECTED, USAGE
from brain._features.lessons.mistake import Cause, Trigger
from brain._senses.shell import programs
from brain._senses.shell.parser import WELL_KNOWN, Step
from brain._senses.shell.pitfalls import SHAPES, outside_environment, variables
from brain._senses.shell.programs import head
from brain._senses.text import one_line

_MOST_STEPS = 6  # Of each call.
_MOST_WORDS = 60  # Of a step.
_MOST_ADDED = 8  # Words.
_LONGEST_FIX = 200  # Characters, where a shorter text would lose the edit.
_MOST_REPLACED = 2  # Words, or a tool's arguments.
# With one of these the same call mends the work, says more, does less or tries afresh.
_NO_CURE = re.compile(
    r"--?(fix|write|update\w*|apply|amend|continue|abort|help|dry-run|verbose|debug|trace|stacktrace|info"
    r"|quiet|silent|nocapture|tb|reporter|max-\w+|timeout|retry|retries|grep|s?v+|[DkqsuwX-]"
    r"|check[\w-]*|strict|re(run|fresh)[\w-]*|no-cache|count|[\w-]*(fail|exit)[\w-]*)(=.*)?"
    r"|(\w+:)?(fix|fmt|format)|\w*(DEBUG|VERBOSE|TRACE|LOG|UPDATE)\w*=.*|time|g?timeout"
)
# After a verdict on the work, one of these leaves out the part that was at fault.
_PICKS_A_PART = re.compile(
    r"-run|-short|-[gkmptx]|--(lib|bins?|package|workspace|lf|failed|test(s|suite|Name\w+|Path\w+))|\w+"
    r"|-.*(filter|select|exclude|ignore|skip|only|limit|target|baseline).*"
)
_TAKE_ANY_FILE = programs.INTERPRETERS | (programs.FILE_HANDLERS - {"git"})  # Another file is another job.


class _Edit(Struct, frozen=True):
    """How a step that worked differs from one that failed."""

    key: str  # The same for the same edit in another session.
    fault: str  # How to say what was wrong, such as "without `--run`".
    trigger: Trigger  # Less its command.
    new: tuple[str, ...] = ()  # The words that it brought in.
    in_front: bool = False  # It is about what the program runs in, so any of its scripts may need it.
    replaces: bool = False
    of_a_value: bool = False  # What it replaced may have been right for another purpose.
    first: str = ""  # What was run ahead of the step.


class Correction(Struct, frozen=True):
    """The cause of a failure as an edit shows it, and the fix."""

    cause: Cause
    fix: Fix
    blamed: Step
    evident: bool = False  # The error suggested the edit, or was a parser's complaint of the call.


def find(failed: Call, later: Call) -> Correction | None:
    """The correction, if a step of a later call is a small edit of a failed one, and worked."""
    if failed.was_called_off or failed.output.shows(IN_BACKGROUND) or not later.passed or later.is_doubtful:
        return None
    ours, theirs = (programs.main_steps(call.steps)[-_MOST_STEPS:] for call in (failed, later))
    pairs = [(blamed, step) for blamed in reversed(ours) for step in theirs if fixes.did_its_job(step, later)]
    lost = next((pair for pair in pairs if _lost_variable(failed, *pair)), None)
    if lost and not failed.only_complains:
        return _piped(*lost)
    in_both = {tuple(step.simple.words) for step in ours} & {tuple(step.simple.words) for step in theirs}
    for blamed, step in (pair for pair in pairs if pair[0].program not in programs.READ_ONLY_PROGRAMS):
        edit = None
        if in_both.isdisjoint((tuple(blamed.simple.words), tuple(step.simple.words))):
            # Of several steps that were all changed or dropped, any may have been the one that failed.
            alone = all(each is blamed or tuple(each.simple.words) in in_both for each in ours)
            edit = _in_other_words(failed, blamed, step) if alone or _is_blamed(failed, blamed) else None
        elif blamed.simple.words == step.simple.words and (len(ours) == 1 or _is_blamed(failed, blamed)):
            edit = _in_other_place(blamed, step)
        if edit and (correction := _correction(failed, blamed, step, edit)):
            return correction
    return None


def added_arguments(failed: Call, later: Call) -> list[str]:
    """The arguments with which a call of another tool than the shell worked, if it failed without them."""
    ours, theirs = failed.event, later.event
    added = [name for name in theirs.arguments if name not in ours.arguments and name.isidentifier()]
    same = ours.tool == theirs.tool and ours.text in (theirs.text, ours.tool)
    return added if theirs.ok and failed.cause and same and len(added) <= _MOST_REPLACED else []


def missing_arguments(failed: Call, added: list[str]) -> Cause:
    """The cause of a tool's failure that these arguments cured."""
    tool, names = one_line(failed.event.tool, 60), " and ".join(f"`{one_line(name, 40)}`" for name in added)
    summary = f"{tool} fails without {names}{failed.output.as_reason}."
    return Cause(TOOL, " ".join([tool, *added]), summary, sure=False, symptom=failed.symptom)


def narrowed_to(cause: Cause, triggers: list[Trigger]) -> Cause:
    """A cause with fewer triggers. Its summary gains the options without which the call has worked."""
    needed = triggers[0].has if triggers and cause.kind is CORRECTED else ()
    options = [each for each in needed if each not in cause.summary.partition("` ")[0]]
    summary = cause.summary.replace("` ", f" {' '.join(options)}` ", 1) if options else cause.summary
    return replace(cause, candidates=triggers, summary=summary)


def _correction(failed: Call, blamed: Step, step: Step, edit: _Edit) -> Correction | None:
    text, hung, tested = failed.event.output, _hung(failed), failed.output.shows(TEST_REPORT)
    names = tuple(word for word in edit.new if word.startswith("-") or "=" in word)
    asked_for = not tested and fixes.suggested(text, names or edit.new, instead=edit.replaces)
    if not asked_for and (_was_no_mistake(failed, blamed, edit) or _went_on(failed, blamed, step, edit)):
        return None
    setting = fixes.setting_of(blamed, step) if edit.in_front or edit.replaces else ""
    # Of a program that we do not know, a word after an option may be its value and no subcommand.
    options = [] if blamed.program in WELL_KNOWN else [word for word in blamed.words if word.startswith("-")]
    ends = (word for word in blamed.words[1:] if word in (*options, *edit.trigger.has))
    command = head(blamed, before=next(ends, None))
    verdict = (
        f"{'times out' if _was_slow(failed) else 'does not end' if hung else 'fails'} {edit.fault}".strip()
    )
    called = one_line(" ".join([command, *edit.trigger.has, edit.trigger.mentions]), 60)
    cause = Cause(
        CORRECTED,
        f"{blamed.program if edit.in_front else command} {edit.key}",
        f"`{called}` {verdict}{'' if hung else failed.output.as_reason}.",
        _triggers(blamed, command, edit, setting),
        sure=False,
        symptom=failed.symptom,
    )
    is_cut = any(word not in programs.shown(step) for word in edit.trigger.lacks)
    call = programs.shown(step, _LONGEST_FIX) if is_cut else programs.shown(step)
    shown = " && ".join(filter(None, (edit.first, call)))
    fix = Fix(shown, step, 1, moved=bool(edit.trigger.folder), setting=setting, added=edit.trigger.lacks)
    is_usage = failed.diagnosis is not None and failed.diagnosis.kind is USAGE and _is_blamed(failed, blamed)
    malformed = is_usage and not (edit.of_a_value or _found_fault(failed, blamed))
    return Correction(cause, fix, blamed, (asked_for or malformed) and not failed.event.ok)


def _triggers(blamed: Step, command: str, edit: _Edit, setting: str) -> list[Trigger]:
    """Triggers for the calls that lack an edit, broadest first."""
    if setting == fixes.PYTHON_ENVIRONMENT and outside_environment(blamed):
        return [Trigger(command=command, shape="no-environment")]
    exact = replace(edit.trigger, command=command)
    flags = [flag for flag in sorted(set(programs.flags(blamed)))[:4] if flag not in exact.has]
    any_script = edit.in_front and blamed.program in programs.INTERPRETERS and SHAPES["script"](blamed)
    return [
        *([replace(exact, command=blamed.program, shape="script")] if any_script else []),
        exact,
        *([replace(exact, has=(*exact.has, *flags))] if flags else []),
    ]


def _was_no_mistake(failed: Call, blamed: Step, edit: _Edit) -> bool:
    """Whether the world or the state of some files was in the way, or a question was answered with "no"."""
    if _hung(failed):
        return False
    output = failed.output
    passing = output.shows(TRANSIENT) and not output.shows(NO_ANSWER)
    of_the_files = blamed.program in programs.FILE_HANDLERS and not (edit.in_front or edit.of_a_value)
    return passing or of_the_files or (programs.only_looks(blamed) and not output.complaint)


def _found_fault(failed: Call, blamed: Step) -> bool:
    """Whether a step ran, and gave a verdict on the work."""
    return failed.output.shows(TEST_REPORT) or programs.reports_code_problem(blamed, failed.event.output)


def _went_on(failed: Call, blamed: Step, step: Step, edit: _Edit) -> bool:
    """Whether a step with other words is more likely the agent's next job than the same one done right."""
    if not edit.replaces:
        return False
    ours, theirs = programs.purpose(blamed), programs.purpose(step)
    unanswered = failed.output.shows(NO_ANSWER) and not edit.of_a_value  # Only another address helps.
    only_asked = programs.only_looks(blamed) and not programs.only_looks(step)
    if unanswered or (ours and theirs and ours != theirs) or only_asked:
        return True
    if ours and ours == theirs and blamed.program != step.program:
        return False  # As `npm test` does the job of `jest`.
    qualified = head(step).endswith(f":{head(blamed).split()[-1]}")  # As `:app:test` is of `test`.
    found_fault = programs.reports_code_problem(blamed, failed.event.output) and not qualified
    checked = programs.is_checker(blamed) and (found_fault or failed.output.shows(TEST_REPORT))
    return checked or (not edit.of_a_value and _is_other_job(blamed, step))


def _is_other_job(blamed: Step, step: Step) -> bool:
    """Whether a step has another subcommand, and neither its name nor what follows ties it to the first."""
    ours, theirs = (set(re.split(r"[:_-]", head(each).split()[-1])) for each in (blamed, step))
    if blamed.program != step.program or ours <= theirs or theirs <= ours:
        return False
    return set(programs.operands(blamed)).isdisjoint(step.words) or fixes.prepares(step, unanswered=False)


def _is_blamed(failed: Call, step: Step) -> bool:
    return failed.diagnosis is not None and failed.diagnosis.step.simple is step.simple


def _hung(failed: Call) -> bool:
    return failed.diagnosis is not None and failed.diagnosis.kind is HANG


def _was_slow(failed: Call) -> bool:
    return failed.diagnosis is not None and was_only_slow(failed.diagnosis)


def _in_other_place(blamed: Step, step: Step) -> _Edit | None:
    """The edit when the same words were run after setting up the shell, or in another folder."""
    before = [each.simple.words for each in blamed.earlier()]
    for setup in step.earlier():
        if fixes.sets_up_the_shell(setup) and setup.simple.words not in before:
            text, key = programs.shown(setup, 60), "source" if setup.program == "." else head(setup)
            fault, trigger = f"unless `{text}` comes first", Trigger(unless_after=key)
            if setup.program == "export":
                key = f"{setup.words[-1].partition('=')[0]}="
                fault, trigger = f"without `{one_line(key[:-1], 60)}`", Trigger(lacks=(key,))
            return _Edit(key, fault, trigger, tuple(setup.words[1:]), in_front=True, first=text)
    if not (blamed.folder and step.folder) or blamed.folder == step.folder:
        return None
    key, fault = f"in {step.folder.rpartition('/')[2]}", f"in `{short_folder(blamed.folder)}`"
    return _Edit(key, fault, Trigger(folder=blamed.folder), replaces=True, first=f"cd {step.folder}")


def _in_other_words(failed: Call, blamed: Step, step: Step) -> _Edit | None:
    """The edit if words were only put in, or if one or two were taken out or replaced."""
    ours, theirs = blamed.simple.words, step.simple.words
    if (blamed.folder, blamed.simple.document) != (step.folder, step.simple.document):
        return None
    if len(ours) > _MOST_WORDS or (programs.only_looks(step) and not programs.only_looks(blamed)):
        return None
    opcodes = SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes()
    changes = [each for each in opcodes if each[0] != "equal"]
    old = [word for _, start, end, _, _ in changes for word in ours[start:end]]
    new = [word for _, _, _, start, end in changes for word in theirs[start:end]]
    at = changes[0][1] - ours.index(blamed.words[0])  # From the program's name.
    if not old:
        return _addition(failed, blamed, new, at) if len(new) <= _MOST_ADDED else None
    if len(changes) > 1 or any(_NO_CURE.fullmatch(word) for word in old + new if word != "--"):
        return None
    if at == 0 and 0 < len(new) <= 2 * _MOST_REPLACED and blamed.words[1:] and old == blamed.words[:1]:
        by_its_path = (new[0],) if step.program == blamed.program else ()  # As `bin/rails`.
        return _Edit(f"for {new[0]}", "", Trigger(lacks=by_its_path), tuple(new), replaces=True)
    if max(len(old), len(new)) > _MOST_REPLACED or "--" in old + new:
        return None
    option = old[0].partition("=")[0]
    word = old[0] if "".join(new).startswith(f"{option}=") else option
    if at > 0 and (re.match(r"--?[A-Za-z]", word) or word in head(blamed).split()):
        if not (new or _hung(failed) or _names(failed, option)):
            return None  # Without the option it may only fail in silence.
        key = f"{word} for {''.join(new[:1]).partition('=')[0]}"
        return _Edit(key, "", Trigger(has=(word,)), tuple(new), replaces=True)
    return _other_value(blamed, *old, *new) if at > 0 and len(old) == len(new) == 1 else None


def _names(failed: Call, option: str) -> bool:
    return re.search(rf"(?i)(?<!\w){re.escape(option.lstrip('-'))}(?!\w)", failed.event.output) is not None


def _other_value(blamed: Step, old: str, new: str) -> _Edit | None:
    """The edit that names another remote, service, address or the like."""
    if old not in programs.short_operands(blamed) or " " in old + new or blamed.program in _TAKE_ANY_FILE:
        return None
    ours, theirs = (re.fullmatch(r"(?:\w+://)?([\w.-]+:\d+|(?<=//)[\w.-]+)(.*)", each) for each in (old, new))
    if ours and theirs and ours[2] == theirs[2]:
        old, new, trigger = ours[1], theirs[1], Trigger(mentions=ours[1])
    else:
        trigger = Trigger(has=with_flag(blamed, old))
    return _Edit(f"{old} for {new}", "", trigger, (new,), replaces=True, of_a_value=True)


def _addition(failed: Call, blamed: Step, new: list[str], at: int) -> _Edit | None:
    """The edit that puts in a prefix, a variable, options or a subcommand, `at` words after the program."""
    names = [word.partition("=")[0] for word in new if re.match(r"(--?|\+)[A-Za-z]", word)]
    in_front = at <= 0
    if in_front:
        names = ["".join(new[0].partition("=")[:2])]
    elif not names and len(new) <= _MOST_REPLACED and new[0].isalpha():
        names = new[:1]  # As in `vitest run`.
    found_fault = _found_fault(failed, blamed) and not _hung(failed)
    is_argument = at >= len(head(blamed).split())
    pickers = [name for name in names if is_argument and _PICKS_A_PART.fullmatch(name)]
    does_less = pickers and (found_fault or (_was_slow(failed) and pickers != ["run"]))
    mends = any(word.startswith(("--fix", "--write", "--update")) for word in new)
    mends |= found_fault and not in_front and programs.purpose(blamed) in ("lint", "format")
    mends |= not {"--watch", "--wait"}.isdisjoint(new)  # It was only a matter of time.
    names = [name for name in names if not _NO_CURE.fullmatch(name)][:3]
    if does_less or mends or not names:
        return None
    switches = [word for word in new if re.search(r"=(false|0|no|off|never)$", word, re.IGNORECASE)]
    shown = one_line(" ".join(switches or (new if in_front and "=" not in new[0] else names)).rstrip("="), 60)
    in_front |= blamed.program in programs.INTERPRETERS and at == 1  # An option of the interpreter's own.
    return _Edit(names[0], f"without `{shown}`", Trigger(lacks=tuple(names)), tuple(new), in_front)


def _lost_variable(failed: Call, blamed: Step, step: Step) -> bool:
    """Whether a step that fed a pipe worked with a variable written out or, having printed nothing, alone."""
    alike = (blamed.program, len(blamed.words)) == (step.program, len(step.words))
    if not (alike and SHAPES["piped-variable"](blamed)):
        return False
    changed = [(old, new) for old, new in zip(blamed.words[1:], step.words[1:], strict=True) if old != new]
    if not changed:
        return step.simple.after != "|" and not failed.output.lines
    return all(old in variables(blamed) and _is_written_out(old, new) for old, new in changed)


def _is_written_out(old: str, new: str) -> bool:
    """Whether a word is another with a value in place of a variable."""
    between = re.split(r"\$\{?\w+\}?", old)
    same_around = new.startswith(between[0]) and new.endswith(between[-1])
    return new.count("$") < old.count("$") and same_around and all(each in new for each in between)


def _piped(blamed: Step, step: Step) -> Correction:
    summary = (
        "Calls that use a `$VARIABLE` and a pipe have failed here as if the variable were empty. "
        "Write its value out, or leave the pipe off."
    )
    shape = Trigger(shape="piped-variable")
    same_call = replace(shape, command=blamed.program, has=(variables(blamed)[-1],))
    cause = Cause(PIPED, "variable", summary, [shape, same_call], sure=False)
    return Correction(cause, Fix(programs.shown(step), step, 1), blamed)
