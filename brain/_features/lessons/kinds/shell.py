"""Mistakes that lie in the shell, whatever the program."""

from collections.abc import Callable
from functools import partial

from brain._features.lessons.error_patterns import quoted, signature
from brain._features.lessons.kinds.common import (
    any_step,
    shape_triggers,
    step_given,
)
from brain._features.lessons.mistake import Cause, Diagnosis, Kind, Trigger
from brain._senses.shell import programs
from brain._senses.shell.parser import Step
from brain._senses.shell.pitfalls import SHAPES, reserved_variable


def _step_shaped(shape: str, steps: list[Step], word: str, line: str) -> Step | None:
    shaped = [step for step in steps if SHAPES[shape](step)]
    return step_given(shaped, word, line) or next(iter(shaped), None)


def _shape_cause(subject: str, shape: str, summary: str, heeded: str = "") -> Callable[[Diagnosis], Cause]:
    """A cause that one shape triggers, in any program. `heeded` is the shape of a call that avoids it."""
    heeded_by = Trigger(shape=heeded) if heeded else None
    return lambda found: Cause(
        found.kind, subject, summary, shape_triggers(found, shape), heeded_by=heeded_by
    )


def _program_cause(subject: str, shape: str, summary: str) -> Callable[[Diagnosis], Cause]:
    """A cause that one shape triggers in the blamed program, which the summary names as `{}`."""
    return lambda found: Cause(
        found.kind, subject, summary.format(name := found.step.program), [Trigger(command=name, shape=shape)]
    )


def _unescaped(step: Step) -> list[str]:
    return [word.replace("\\", "") for word in step.words]


GLOB = Kind(
    "glob",
    errors="no matches found: {} | no matches for wildcard {} | : bad pattern: {} | bash: no match: {}",
    blame=partial(_step_shaped, "glob"),
    when_hidden=True,
    amid_tests=True,
    reveals_zsh=True,
    cause=_shape_cause(
        "unmatched",
        "unquoted-pattern",
        "This shell aborts a command whose glob matches nothing, even with `2>/dev/null`. Quote what is "
        "meant for the program (`--include='*.x'`, `?` in a URL, `[id]` in a path). Use `find` for files "
        "that may be absent.",
        heeded="quoted-pattern",
    ),
    scope="shell",
    says_remedy=True,
    probe_trigger=Trigger(shape="glob", probe="glob", trusted=False),
    retires_by="never",
    only_fixes=lambda found, step: step.program == "find" or _unescaped(step) == _unescaped(found.step),
    about_machine=True,
)

EQUALS = Kind(
    "equals",
    errors="^(eval):…: {} not found$ | ^zsh:… {} not found$",
    blame=partial(_step_shaped, "equals-word"),
    when_hidden=True,
    amid_tests=True,
    reveals_zsh=True,
    cause=_shape_cause(
        "zsh",
        "equals-word",
        "zsh takes a word that begins with `=` for a program, so `echo ===` aborts the call. Quote it.",
        heeded="quoted-equals",
    ),
    scope="shell",
    says_remedy=True,
    only_fixes=lambda found, step: step.words == found.step.words,
    about_machine=True,
)


def _reserved(found: Diagnosis) -> Cause:
    name = found.word
    summary = f"The shell reserves the variable `{name}`, so setting it breaks the call. Use another name."
    return Cause(RESERVED, name, summary, shape_triggers(found, "reserved-variable"))


RESERVED = Kind(
    "reserved",
    errors="read-only variable: {} | {}: readonly variable | cannot overwrite variable {} because",
    blame=lambda steps, *said: next(filter(reserved_variable, steps), None) or any_step(steps, *said),
    when_hidden=True,
    amid_tests=True,
    reveals_zsh=True,
    cause=_reserved,
    scope="shell",
    about_machine=True,
)


# For each shape that some shell rejects: what to call it, and what to write instead.
_CONSTRUCTS = {
    "and-chain": ("`&&` or `||`", "Join commands with `;`."),
    "assignment-prefix": ("`NAME=value` in front of a command", "Write `$env:NAME='value'; command`."),
    "dev-null": ("`/dev/null`", "Write `$null` in PowerShell, or `NUL` in cmd."),
    "here-document": ("here-documents", "Write the text to a file."),
    "bashism": ("syntax that only bash has", "Run it with `bash -c`."),
}
_SHOWN_BY = {"separator": "and-chain", "dev": "dev-null", "file specification": "here-document"}


def dialect(found: Diagnosis, shape: str = "") -> Cause:
    """The cause when a call is in another shell's syntax. The construct is to blame, not the command."""
    shape = shape or next((name for word, name in _SHOWN_BY.items() if word in found.pattern), "")
    subject = shape if shape in ("assignment-prefix", "bashism") else found.pattern
    if not (candidates := shape_triggers(found, *([shape] if shape else ["bashism", "here-document"]))[:1]):
        summary = f"This shell cannot read `{programs.shown(found.step, 60)}`: {quoted(found.line)}."
        return Cause(DIALECT, subject, summary)
    construct, advice = _CONSTRUCTS[candidates[0].shape]
    return Cause(
        DIALECT, subject, f"This shell rejects {construct}: {quoted(found.line)}. {advice}", candidates
    )


def _step_in_other_syntax(steps: list[Step], word: str, line: str) -> Step | None:
    shaped = (step for step in steps for name in _CONSTRUCTS if name != "and-chain" and SHAPES[name](step))
    return (None if word in ("&&", "||") else next(shaped, None)) or any_step(steps, word, line)


DIALECT = Kind(
    "dialect",
    errors="""
        token {} is not a valid statement separator | : bad substitution | missing file specification after
        the {} operator is reserved for future use | declare: {}: invalid option | unsupported use of {}
        : syntax error: {} unexpected | : source: not found | : [[: not found
        part of the path…dev\\null
    """,
    blame=_step_in_other_syntax,
    amid_tests=True,
    cause=dialect,
    scope="shell",
    about_machine=True,
)


def _step_unescaped(steps: list[Step], word: str, _line: str) -> Step | None:
    """The step with a Windows path whose backslashes the shell took for escapes."""
    words = ((step, each) for step in steps for each in step.words if "\\" in each)
    return next((step for step, each in words if each.replace("\\", "") == word), None)


BACKSLASH = Kind(
    "backslash",
    errors="{}: no such file or directory | {}: command not found",
    blame=_step_unescaped,
    when_hidden=True,
    cause=_shape_cause(
        "path",
        "unquoted-backslash",
        "This shell drops the backslashes of an unquoted Windows path. Write it with forward slashes.",
    ),
    says_remedy=True,
    about_machine=True,
)

BACKTICKS = Kind(
    "backticks",
    errors="command not found: {} | {}: command not found",
    blame=lambda steps, word, _: next((step for step in steps if f"`{word}" in step.simple.text), None),
    when_hidden=True,
    cause=lambda found: Cause(
        found.kind,
        "quoted",
        "Backticks inside double quotes are run as commands. Use single quotes, or a file.",
    ),
    scope="shell",
    says_remedy=True,
)


def _continuation(found: Diagnosis) -> Cause:
    summary = "A line continued with a backslash is broken up before it runs. Write the command on one line."
    piped = any(map(SHAPES["continued-pipeline"], found.steps))
    return Cause(
        CONTINUATION, "line", summary, [Trigger(shape="continued-pipeline" if piped else "continued-line")]
    )


CONTINUATION = Kind(
    "continuation",
    errors="^(eval):…permission denied:$ | ^bash: line…:  : command not found",
    blame=partial(_step_shaped, "continued-line"),
    cause=_continuation,
    about_machine=True,
)


def _step_untranslated(steps: list[Step], word: str, line: str) -> Step | None:
    on_windows = [step for step in steps if (step.folder or "")[1:2] == ":"]
    return _step_shaped("posix-path-in-script", on_windows, word, line)


TRANSLATION = Kind(
    "translation",
    errors="cannot find module /…/ | no such file or directory, open …:\\ | no such file or directory: /",
    blame=_step_untranslated,
    cause=_program_cause(
        "path",
        "posix-path-in-script",
        "Windows programs such as `{}` cannot read Git Bash paths (`/tmp/…`, `/c/…`) in a script. "
        "Write `C:/…`, or pass the path as an argument.",
    ),
    says_remedy=True,
    about_machine=True,
)

SHIM = Kind(
    "shim",
    errors="goto :error",
    blame=partial(_step_shaped, "multiline-argument"),
    when_hidden=True,
    cause=_program_cause(
        "multiline",
        "multiline-argument",
        "`{}` is a batch-file shim here, which breaks an argument of several lines. "
        "Put the script in a file or a here-document.",
    ),
    says_remedy=True,
    about_machine=True,
)


def _in_place(found: Diagnosis) -> Cause:
    if SHAPES["empty-suffix"](found.step):
        summary = "This is GNU `sed`, which fails on `sed -i ''`. Leave the `''` out."
        return Cause(IN_PLACE, "gnu sed", summary, [Trigger(command="sed", shape="empty-suffix")])
    summary = "This is BSD `sed`, where `-i` needs a suffix. Write `sed -i ''`."
    return Cause(IN_PLACE, "bsd sed", summary, [Trigger(command="sed", shape="no-suffix")])


IN_PLACE = Kind(
    "in-place",
    errors="""
        ^sed: 1: …command…expects | ^sed: 1: …invalid command code | ^sed: 1: …undefined label
        ^sed: 1: …extra characters at the end | ^sed: 1: …unterminated substitute | ^sed: cant read : no such
        ^sed: cant read s/
    """,
    blame=lambda steps, *_: next(
        (each for each in steps if each.program == "sed" and "-i" in each.words), None
    ),
    when_hidden=True,
    cause=_in_place,
    says_remedy=True,
    exact=True,
    about_machine=True,
)


def _syntax(found: Diagnosis) -> Cause:
    step = found.step
    if "\\!" in found.output.text and SHAPES["bang"](step) and "\\!" not in step.simple.text:
        summary = "A `!` reaches the program as `\\!`, even in quotes. Do without it, or use a file."
        return Cause(
            ESCAPING, "bang", summary, [Trigger(command=name, shape="bang") for name in ("", step.program)]
        )
    if found.word == "(" and SHAPES["unquoted-brackets"](step):
        summary = "The shell cannot parse a path with `(` or `[` in it. Quote such paths."
        return Cause(QUOTING, "brackets", summary, shape_triggers(found, "unquoted-brackets"))
    summary = f"`{programs.shown(step, 60)}` does not parse: {quoted(found.line)}."
    # The shell rarely says which construct it choked on, so history has to decide.
    candidates = shape_triggers(found, "backticks", "multiline-argument")
    return Cause(SYNTAX, signature(found.line), summary, candidates, sure=False)


SYNTAX = Kind(
    "syntax",
    errors="""
        parse error near {} | syntax error near unexpected token {} | unexpected eof while looking for
        ^(eval):…unmatched | ^zsh:…unmatched | : event not found | unix shell quoting issues
        failed to parse jq expression | unknown file attribute
        syntax error: unterminated quoted string | ^parsererror: | regex parse error
        unexpected character after line continuation | expected unicode escape | backslash not last character
    """,
    cause=_syntax,
    names_cause=False,
    needs_sessions=True,
)
ESCAPING = Kind("escaping", about_machine=True, says_remedy=True)
# Known by its correction alone, since the error comes from whatever reads the empty output.
PIPED = Kind("piped", scope="shell", about_machine=True, says_remedy=True, by_correction=True, any_error=True)
QUOTING = Kind("quoting", about_machine=True, says_remedy=True)
