"""Causes that lie in the shell or the host, whatever the program."""

from collections.abc import Callable

from brain._concepts.lessons.cause import Cause
from brain._concepts.lessons.diagnosis import Diagnosis
from brain._concepts.lessons.model import Trigger
from brain._concepts.lessons.reading import quoted, signature
from brain._senses import programs
from brain._senses.shapes import SHAPES
from brain._senses.text import one_line


def foreign_command(found: Diagnosis) -> Cause | None:
    """A missing program that belongs to another kind of shell. All of those are one cause."""
    name, by_windows = found.step.program, "recognized" in found.sign
    if by_windows and SHAPES["unix-tool"](found.step):
        summary = f"This is a Windows shell, without Unix tools such as `{name}`. Use its own commands."
        return Cause("program", "unix tools", summary, [Trigger(shape="unix-tool", probe="program")])
    if not by_windows and SHAPES["windows-command"](found.step):
        summary = f"This is a Unix shell, without PowerShell or cmd commands such as `{one_line(name, 40)}`."
        return Cause("program", "windows commands", summary, [Trigger(shape="windows-command")])
    return None


def leading_sleep(found: Diagnosis) -> Cause | None:
    if not (sleeps := _shapes(found, "long-leading-sleep", "leading-sleep")):
        return None
    summary = (
        "The host refuses a call that begins with `sleep`. Wait in the background, or in an `until` loop."
    )
    return Cause("refused", "sleep", summary, sleeps[:1], heeded_by=Trigger(shape="waiting-loop"))


def _backslash(found: Diagnosis) -> Cause:
    summary = "This shell drops the backslashes of an unquoted Windows path. Write it with forward slashes."
    return Cause("backslash", "path", summary, _shapes(found, "unquoted-backslash"))


def _glob(found: Diagnosis) -> Cause:
    summary = (
        "This shell aborts a command whose glob matches nothing, even with `2>/dev/null`. Quote what is "
        "meant for the program (`--include='*.x'`, `?` in a URL, `[id]` in a path). Use `find` for files "
        "that may be absent."
    )
    candidates = _shapes(found, "unquoted-pattern")
    return Cause("glob", "unmatched", summary, candidates, heeded_by=Trigger(shape="quoted-pattern"))


def _equals(found: Diagnosis) -> Cause:
    summary = "zsh takes a word that begins with `=` for a program, so `echo ===` aborts the call. Quote it."
    candidates = _shapes(found, "equals-word")
    return Cause("equals", "zsh", summary, candidates, heeded_by=Trigger(shape="quoted-equals"))


def _reserved(found: Diagnosis) -> Cause:
    summary = (
        f"The shell reserves the variable `{found.word}`, so setting it breaks the call. Use another name."
    )
    return Cause("reserved", found.word, summary, _shapes(found, "reserved-variable"))


def _continuation(found: Diagnosis) -> Cause:
    summary = "A line continued with a backslash is broken up before it runs. Write the command on one line."
    return Cause("continuation", "line", summary, _shapes(found, "continued-line"))


def _in_place(found: Diagnosis) -> Cause:
    if SHAPES["empty-suffix"](found.step):
        summary = "This is GNU `sed`, which fails on `sed -i ''`. Leave the `''` out."
        return Cause("in-place", "gnu sed", summary, [Trigger(command="sed", shape="empty-suffix")])
    summary = "This is BSD `sed`, where `-i` needs a suffix. Write `sed -i ''`."
    return Cause("in-place", "bsd sed", summary, [Trigger(command="sed", shape="no-suffix")])


def _shim(found: Diagnosis) -> Cause:
    program = found.step.program
    summary = (
        f"`{program}` is a batch-file shim here, which breaks an argument of several lines. "
        "Put the script in a file or a here-document."
    )
    return Cause("shim", "multiline", summary, [Trigger(command=program, shape="multiline-argument")])


def _translation(found: Diagnosis) -> Cause:
    program = found.step.program
    summary = (
        f"Windows programs such as `{program}` cannot read Git Bash paths (`/tmp/…`, `/c/…`) in a script. "
        "Write `C:/…`, or pass the path as an argument."
    )
    return Cause("translation", "path", summary, [Trigger(command=program, shape="posix-path-in-script")])


def _dialect(found: Diagnosis) -> Cause:
    summary = f"This shell does not understand `{programs.shown(found.step, 60)}`: {quoted(found.line)}."
    candidates = _shapes(found, "bashism", "here-document", "and-chain")
    advice = " Join commands with `;`." if found.word == "&&" else ""
    return Cause("dialect", found.sign, summary + advice, candidates[:1])


def _syntax(found: Diagnosis) -> Cause:
    step = found.step
    if "\\!" in found.output.text and SHAPES["bang"](step) and "\\!" not in step.simple.text:
        summary = "A `!` reaches the program as `\\!`, even in quotes. Do without it, or use a file."
        return Cause("escaping", "bang", summary, [Trigger(command=step.program, shape="bang")])
    if found.word == "(" and SHAPES["unquoted-brackets"](step):
        summary = "The shell cannot parse a path with `(` or `[` in it. Quote such paths."
        return Cause("quoting", "brackets", summary, _shapes(found, "unquoted-brackets"))
    summary = f"`{programs.shown(step, 60)}` does not parse: {quoted(found.line)}."
    # The shell rarely says which construct it choked on, so history has to decide.
    candidates = _shapes(found, "backticks", "multiline-argument")
    return Cause("syntax", signature(found.line), summary, candidates, sure=False)


def _shapes(found: Diagnosis, *names: str) -> list[Trigger]:
    return [Trigger(shape=name) for name in names if SHAPES[name](found.step)]


CAUSES: dict[str, Callable[[Diagnosis], Cause]] = {
    "backslash": _backslash,
    "continuation": _continuation,
    "dialect": _dialect,
    "equals": _equals,
    "glob": _glob,
    "in-place": _in_place,
    "reserved": _reserved,
    "shim": _shim,
    "syntax": _syntax,
    "translation": _translation,
}
