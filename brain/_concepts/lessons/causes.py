"""From a diagnosis to its cause: what to call it, what to say, and what might serve as its trigger."""

import re
from collections.abc import Callable

from msgspec import Struct

from brain._concepts.lessons import programs
from brain._concepts.lessons.diagnosis import Diagnosis, option_named, path_named
from brain._concepts.lessons.model import Trigger, lesson_id
from brain._concepts.lessons.programs import head
from brain._concepts.lessons.reading import quoted, signature
from brain._senses.shapes import SHAPES, doubled_paths, first_part, relative_paths
from brain._senses.shell import Step, program_name
from brain._senses.text import one_line

# They cost nothing to keep, and only ever fire on a probe's word.
PROBE_ONLY = {
    "glob": Trigger(shape="glob", probe="glob", trusted=False),
    "folder": Trigger(shape="relative-path", probe="path", trusted=False),
}


class Cause(Struct, frozen=True):
    kind: str
    subject: str  # With the kind, what makes it this cause and no other.
    summary: str
    candidates: tuple[Trigger, ...] = ()  # Broadest first.
    sure: bool = True
    heeded_by: Trigger | None = None
    symptom: str = ""

    @property
    def id(self) -> str:
        return lesson_id(self.kind, self.subject)


def cause_of(found: Diagnosis) -> Cause:
    return _CAUSES[found.kind](found)


def wrong_folder(step: Step, path: str) -> Cause:
    summary = (
        "Relative paths fail when the shell is not in the folder they assume, as "
        f"`{one_line(path, 50)}` did from `{_short(step.folder)}`. "
        "Use absolute paths, or begin with `cd` to an absolute one."
    )
    candidates = [Trigger(shape="doubled-path", probe="path")] if doubled_paths(step) else []
    if step.folder:
        candidates.append(Trigger(folder=step.folder, path=first_part(path), probe="path"))
    return Cause("folder", "wrong", summary, tuple(candidates), heeded_by=Trigger(shape="absolute-cd"))


def step_first(step: Step, preparation: Step, removed: str) -> Cause:
    if removed:
        summary = f"What is left in `{removed}` makes `{head(step)}` fail. Remove it first."
        return Cause("first", removed, summary, sure=False, symptom=removed)
    summary = f"`{head(step)}` has failed until `{head(preparation)}` was run. Run that first."
    return Cause("first", head(preparation), summary, (Trigger(command=head(step)),), sure=False)


def _program(found: Diagnosis) -> Cause:
    step, name = found.step, found.step.program
    if "/" in step.words[0].replace("\\", "/"):
        return _path(found)
    if step.runner:
        return _needs(found)
    summary = f"`{name}` is not installed here, or not on PATH: {quoted(found.line)}."
    return Cause("program", name, summary, (Trigger(command=name, probe="program"),), not programs.asks(step))


def _needs(found: Diagnosis) -> Cause:
    step = found.step
    summary = f"`{step.runner} {head(step)}` cannot find `{found.word}`: {quoted(found.line)}."
    trigger = (
        Trigger(command=step.runner, mentions=found.word) if step.runner else Trigger(command=head(step))
    )
    return Cause("needs", found.word, summary.replace("` ", "`", not step.runner), (trigger,))


def _option(found: Diagnosis) -> Cause:
    step = found.step
    flag = option_named(step, found.word) or found.word
    typed = next((word for word in step.words[1:] if word.partition("=")[0] == flag), flag)
    command = head(step, before=typed)
    summary = f"`{command}` does not take `{flag}` here: {quoted(found.line)}."
    trigger = Trigger(command=command, has=(flag,))
    signer = program_name(found.line.partition(":")[0])  # Behind a wrapper that is not known as one.
    return Cause(
        "option",
        f"{signer if signer in step.words else step.program} {flag}",
        summary,
        (trigger,),
        not programs.under_development(step),
    )


def _subcommand(found: Diagnosis) -> Cause:
    step, word = found.step, found.word
    if not word:
        return _failing(found)
    command = head(step, before=word)
    operands = [each for each in step.words[1:] if not each.startswith("-")]
    leads = operands[len(command.split()) - 1 :][:1] == [word]
    trigger = (
        Trigger(command=f"{command} {word}")
        if leads
        else Trigger(command=command, has=_with_its_flag(step, word))
    )
    summary = f"`{trigger}` does not exist here: {quoted(found.line)}."
    if found.kind == "script":
        summary = f"`{trigger}` is not defined in `{_short(step.folder)}`: {quoted(found.line)}."
    candidates = (trigger, *_in_folder(trigger, step)) if found.kind == "script" else (trigger,)
    return Cause(
        found.kind,
        str(trigger) if found.kind == "subcommand" else f"{word} {step.program}",
        summary,
        candidates,
        found.kind == "script" or not programs.under_development(step),
    )


def _project(found: Diagnosis) -> Cause:
    step = found.step
    summary = f"`{step.program}` fails in `{_short(step.folder)}`, which has no {found.word}."
    candidates = (
        *_in_folder(Trigger(command=step.program), step),
        *_in_folder(Trigger(command=head(step)), step),
    )
    return Cause(
        "project", found.word, summary, candidates, sure=not found.hidden and "/tmp/" not in f"{step.folder}/"
    )


def _module(found: Diagnosis) -> Cause:
    step, name = found.step, found.word
    name = name if name.startswith("@") else re.split(r"[./]", name)[0]
    inline = Trigger(command=step.program, mentions=name)
    named = step.program in programs.INTERPRETERS and _imports(step, name)
    summary = f"`{step.program}` cannot import `{name}` here: {quoted(found.line)}."
    return Cause("module", name, summary, (inline if named else Trigger(command=head(step)),), sure=named)


def _imports(step: Step, name: str) -> bool:
    script = f"{step.simple.text}\n{step.simple.document}"
    return (
        re.search(rf"(import|from|require|-m|-M|-r|use|,)[ ('\"]{{0,3}}{re.escape(name)}\b", script)
        is not None
    )


def _path(found: Diagnosis) -> Cause:
    step = found.step
    given = (path_named(step, found.word) or step.words[0]).replace("\\", "/").removeprefix("./")
    if given in doubled_paths(step):
        return wrong_folder(step, given)
    if given in step.words[step.program in ("source", ".")].replace(
        "\\", "/"
    ) and not programs.under_development(step):
        relative = given in relative_paths(step)
        trigger = Trigger(
            command=step.program, path=first_part(given) * relative, mentions=given * (not relative)
        )
        return Cause("executable", given, f"There is no `{one_line(given, 80)}` to run here.", (trigger,))
    tail = "/".join(given.rstrip("/").split("/")[-3:])
    candidates: tuple[Trigger, ...] = (
        (Trigger(command=head(step), has=(given,)),) if given in step.words[1:] else ()
    )
    if given in relative_paths(step) and step.folder:
        candidates = (Trigger(folder=step.folder, path=first_part(given), probe="path"), *candidates)
    return Cause("path", tail, f"`{tail}` is not there: {quoted(found.line)}.", candidates, sure=False)


def _refused(found: Diagnosis) -> Cause:
    step = found.step
    if SHAPES["leading-sleep"](step):
        shape = "long-leading-sleep" if SHAPES["long-leading-sleep"](step) else "leading-sleep"
        summary = (
            "The host refuses a call that begins by sleeping. Wait in the background, or loop on a condition."
        )
        return Cause("refused", "sleep", summary, _shapes(shape))
    summary = f"The host refuses `{one_line(programs.shown(step), 50)}`: {quoted(found.line, 160)}."
    return Cause("refused", head(step), summary, (Trigger(command=head(step)), *_with_flags(step)))


def _reserved(found: Diagnosis) -> Cause:
    summary = (
        f"The shell keeps the variable `{found.word}` for itself: {quoted(found.line)}. Use another name."
    )
    return Cause("reserved", found.word, summary, (Trigger(shape="reserved-variable"),))


def _syntax(found: Diagnosis) -> Cause:
    """The shell rarely says which construct it choked on, so each is a candidate and history decides."""
    risky = (
        ("and-chain", "bashism", "here-document")
        if found.kind == "dialect"
        else ("bang", "backticks", "multiline-argument")
    )
    shapes = [shape for shape in risky if SHAPES[shape](found.step)]
    sure = found.kind == "dialect"
    if "\\!" in found.output.text and "bang" in shapes:
        summary = "A `!` reaches the program as `\\!`, even in quotes. Do without it, or use a file."
        return Cause("syntax", "bang", summary, (Trigger(command=found.step.program, shape="bang"),))
    summary = f"`{programs.shown(found.step, 60)}` does not parse here: {quoted(found.line)}."
    return Cause(found.kind, signature(found.line), summary, _shapes(*shapes), sure)


def _endpoint(found: Diagnosis) -> Cause:
    step = found.step
    url = next((word for word in step.words[1:] if word.count("/") >= 2 and " " not in word), "")
    pattern = re.sub(r"(?<=/)\d+(?=/|$)", "*", url)
    if not url:
        return _failing(found, sure=False)
    summary = f"`{head(step)} {one_line(pattern, 80)}` is refused by the server: {quoted(found.line)}."
    return Cause("endpoint", pattern, summary, (Trigger(command=head(step), has=(pattern,)),), sure=False)


def _failing(found: Diagnosis, sure: bool = True) -> Cause:
    """A call that fails for a reason which only its own error explains."""
    step = found.step
    summary = f"`{programs.shown(step, 60)}` fails: {quoted(found.line, 160)}."
    candidates = _with_flags(step) or (Trigger(command=head(step)),) * (
        found.kind not in ("arguments", "usage")
    )
    if found.word in step.words[1:]:
        candidates = (Trigger(command=head(step), has=_with_its_flag(step, found.word)),)
    elif (operands := programs.operands(step)) and len(operands[0]) < 60:
        candidates += (Trigger(command=head(step), has=(*programs.flags(step)[:3], operands[0])),)
    subject = f"{head(step)} {signature(found.line)}"
    if found.kind in ("setup", "arguments"):
        subject = f"{step.program} {found.sign}" if found.kind == "setup" else f"{head(step)} {found.sign}"
    return Cause(found.kind, subject, summary, candidates, sure and not programs.under_development(step))


def _ignored(found: Diagnosis) -> Cause:
    lines = found.output.lines
    path = one_line(next(iter(lines[lines.index(found.line) + 1 :]), ""), 80)
    words = [word for word in found.step.words[1:] if path and word.startswith(path)]
    candidates = tuple(Trigger(command="git add", has=(word,), lacks=("-f", "--force")) for word in words[:1])
    summary = f"`git add` fails on `{path}`, which .gitignore excludes. Leave it out."
    return Cause("ignored", path, summary, candidates, sure=bool(words))


def _executable(found: Diagnosis) -> Cause:
    summary = f"`{found.word}` is not executable: {quoted(found.line)}."
    return Cause("executable", found.step.program, summary, (Trigger(command=found.step.program),))


def _known(subject: str, summary: str, trigger: Trigger, heeded_by: Trigger | None = None) -> "_Maker":
    """A cause that is the same wherever it occurs."""

    def cause(found: Diagnosis) -> Cause:
        text = summary.format(word=one_line(found.word, 40), program=found.step.program)
        own = Trigger(command=found.step.program, shape=trigger.shape) if trigger.command == "*" else trigger
        return Cause(
            found.kind,
            subject,
            text,
            (own,) if own.has or SHAPES[own.shape](found.step) else (),
            True,
            heeded_by,
        )

    return cause


def _shapes(*names: str) -> tuple[Trigger, ...]:
    return tuple(Trigger(shape=name) for name in names)


def _in_folder(trigger: Trigger, step: Step) -> tuple[Trigger, ...]:
    return (Trigger(command=trigger.command, has=trigger.has, folder=step.folder),) if step.folder else ()


def _with_its_flag(step: Step, word: str) -> tuple[str, ...]:
    before = step.words[step.words.index(word) - 1] if word in step.words[1:] else ""
    return (before, word) if before.startswith("-") and not word.startswith("-") else (word,)


def _with_flags(step: Step) -> tuple[Trigger, ...]:
    flags = [*programs.flags(step), *(["--"] if "--" in step.words else [])]
    return (Trigger(command=head(step), has=tuple(sorted(set(flags))[:4])),) if flags else ()


def _short(folder: str | None) -> str:
    return "/".join((folder or "this folder").split("/")[-2:])


_Maker = Callable[[Diagnosis], Cause]
_CAUSES: dict[str, _Maker] = {
    "refused": _refused,
    "glob": _known(
        "unmatched",
        "This shell aborts a command when a glob matches nothing, even with `2>/dev/null`. Quote patterns "
        "meant for the program (`--include='*.x'`, URLs with `?`); `find` files that may be absent.",
        Trigger(shape="unquoted-pattern"),
        Trigger(shape="quoted-pattern"),
    ),
    "equals": _known(
        "zsh",
        "zsh takes a bare word that begins with `=` for a program, so `echo ===` aborts the call. Quote it.",
        Trigger(shape="equals-word"),
        Trigger(shape="quoted-equals"),
    ),
    "in-place": _known(
        "sed",
        "`sed -i` differs between systems: BSD needs `-i ''`, and GNU refuses it. `-i.bak` works on both.",
        Trigger(command="sed", has=("-i",)),
    ),
    "shim": _known(
        "multiline",
        "`{program}` is a batch-file shim here, which breaks an argument of several lines. "
        "Put the script in a file or a here-document.",
        Trigger(command="*", shape="multiline-argument"),
    ),
    "continuation": _known(
        "line",
        "A line continued with a backslash is broken up here before it runs. Write the command on one line.",
        Trigger(shape="continued-line"),
    ),
    "translation": _known(
        "posix paths",
        "Windows programs such as `{program}` cannot read Git Bash paths (`/tmp/…`, `/c/…`) inside a script. "
        "Write `C:/…`, or pass the path as an argument.",
        Trigger(command="*", shape="posix-path-in-script"),
    ),
    "reserved": _reserved,
    "dialect": _syntax,
    "syntax": _syntax,
    "program": _program,
    "needs": _needs,
    "option": _option,
    "subcommand": _subcommand,
    "script": _subcommand,
    "project": _project,
    "setup": _failing,
    "arguments": _failing,
    "usage": lambda found: _failing(found, sure=False),
    "unexplained": lambda found: _failing(found, sure=False),
    "ignored": _ignored,
    "executable": _executable,
    "module": _module,
    "endpoint": _endpoint,
    "path": _path,
}
