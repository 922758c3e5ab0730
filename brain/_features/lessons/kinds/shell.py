"""Mistakes that lie in the shell or the host, whatever the program."""

from collections.abc import Callable
from functools import partial

from msgspec.structs import replace

from brain._features.lessons.error_patterns import quoted, signature
from brain._features.lessons.kinds.common import likeliest_step, similar_calls, step_given, step_running
from brain._features.lessons.mistake import Cause, Diagnosis, Kind, Trigger
from brain._senses.shell import programs
from brain._senses.shell.parser import Step
from brain._senses.shell.pitfalls import SHAPES, reserved_variable


def _any_step(steps: list[Step], word: str, line: str) -> Step | None:
    return step_running(steps, word, line) or likeliest_step(steps, word, line)


def _step_shaped(shape: str, steps: list[Step], word: str, line: str) -> Step | None:
    shaped = [step for step in steps if SHAPES[shape](step)]
    return step_given(shaped, word, line) or next(iter(shaped), None)


def _shapes(found: Diagnosis, *names: str) -> list[Trigger]:
    """A trigger for each of these shapes that the blamed step has."""
    return [Trigger(shape=name) for name in names if SHAPES[name](found.step)]


def _shape_cause(subject: str, shape: str, summary: str, heeded: str = "") -> Callable[[Diagnosis], Cause]:
    """A cause that one shape triggers, in any program. `heeded` is the shape of a call that avoids it."""
    heeded_by = Trigger(shape=heeded) if heeded else None
    return lambda found: Cause(found.kind, subject, summary, _shapes(found, shape), heeded_by=heeded_by)


def _program_cause(subject: str, shape: str, summary: str) -> Callable[[Diagnosis], Cause]:
    """A cause that one shape triggers in the blamed program, which the summary names as `{}`."""
    return lambda found: Cause(
        found.kind, subject, summary.format(name := found.step.program), [Trigger(command=name, shape=shape)]
    )


def _refused(found: Diagnosis) -> Cause:
    if sleeps := _shapes(found, "long-leading-sleep", "leading-sleep"):
        summary = (
            "The host refuses a call that begins with `sleep`. Wait in the background, or in an `until` loop."
        )
        return Cause(REFUSED, "sleep", summary, sleeps[:1], heeded_by=Trigger(shape="waiting-loop"))
    summary = f"The host refuses `{programs.shown(found.step, 50)}`: {quoted(found.line, 160)}."
    command, similar = Trigger(command=programs.head(found.step)), similar_calls(found)
    specific = any(word in (found.word, *found.line.split()) for word in similar[0].has)
    # One rule may refuse many commands, and then its words are the same for all.
    subject = command.command if command.program in found.line.split() else signature(found.line)
    return Cause(REFUSED, subject, summary, similar if specific else [command, *similar])


REFUSED = Kind(
    "refused",
    errors="""
        <tool_use_error>blocked: {} | hook error | blocked by…hook | hook…denied this | blocked by policy
        permission to use…has been denied | this tool was denied | denied by policy | ^command rejected
        cd to {} was blocked | was blocked. for security
        command substitution…is not allowed | ^blocked: {} | not in the list of allowed
    """,
    blame=_any_step,
    amid_tests=True,
    cause=_refused,
    about_machine=lambda triggers, _: any("sleep" in each.shape for each in triggers),
    scope="shell",
)

_WAITING = """
    waiting for file changes | waiting for changes | watch usage | watch mode | watching for | press…to quit
    press…to stop | press ctrl | listening on | listening at | ready in | running on http | local:…http
    y/n | press enter | password: | not to a terminal | serving on | started server
    running…at 127.0.0.1 | at http://localhost | at http://127.0.0.1
"""


def was_only_slow(found: Diagnosis) -> bool:
    """Whether a call was killed for time with no sign that it was waiting for anything."""
    return found.kind is HANG and not found.output.shows(_WAITING)


def _hang(found: Diagnosis) -> Cause:
    command = programs.head(found.step)
    summary = (
        f"`{programs.shown(found.step, 60)}` watches or waits until it is killed. "
        "Run it in a mode that ends, or in the background."
    )
    candidates = [replace(each, shape="foreground") for each in similar_calls(found)]
    return Cause(HANG, command, summary, candidates, sure=False)


HANG = Kind(
    "hang",
    errors="command timed out | command was automatically cancelled | command exceeded…timeout",
    amid_tests=True,
    is_feedback=was_only_slow,
    cause=_hang,
    scope="project",
    needs_sessions=True,
    correctable=True,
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
    return Cause(RESERVED, name, summary, _shapes(found, "reserved-variable"))


RESERVED = Kind(
    "reserved",
    errors="read-only variable: {} | {}: readonly variable | cannot overwrite variable {} because",
    blame=lambda steps, *said: next(filter(reserved_variable, steps), None) or _any_step(steps, *said),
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
    if not (candidates := _shapes(found, *([shape] if shape else ["bashism", "here-document"]))[:1]):
        summary = f"This shell cannot read `{programs.shown(found.step, 60)}`: {quoted(found.line)}."
        return Cause(DIALECT, subject, summary)
    construct, advice = _CONSTRUCTS[candidates[0].shape]
    return Cause(
        DIALECT, subject, f"This shell rejects {construct}: {quoted(found.line)}. {advice}", candidates
    )


def _step_in_other_syntax(steps: list[Step], word: str, line: str) -> Step | None:
    shaped = (step for step in steps for name in _CONSTRUCTS if name != "and-chain" and SHAPES[name](step))
    return (None if word in ("&&", "||") else next(shaped, None)) or _any_step(steps, word, line)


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
        return Cause(QUOTING, "brackets", summary, _shapes(found, "unquoted-brackets"))
    summary = f"`{programs.shown(step, 60)}` does not parse: {quoted(found.line)}."
    # The shell rarely says which construct it choked on, so history has to decide.
    candidates = _shapes(found, "backticks", "multiline-argument")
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
