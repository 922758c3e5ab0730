"""Mistakes about what is installed, set up or already done here."""

import re

from msgspec.structs import replace

from brain._features.lessons.error_patterns import TEST_REPORT, ZSH_PREFIXES, quoted, signature
from brain._features.lessons.kinds import common, paths, shell
from brain._features.lessons.mistake import Cause, Diagnosis, Kind, Trigger
from brain._senses.shell import programs
from brain._senses.shell.parser import Step, is_absolute, program_name
from brain._senses.shell.pitfalls import BASH_BUILTINS, SHAPES, outside_environment, reserved_variable
from brain._senses.shell.programs import head
from brain._senses.text import one_line

NOT_FOUND = """
    command not found: {} | {}: command not found | : {}: not found$ | fish: unknown command: {}
    the term {} is not recognized | {} is not recognized as an internal | env: {}: no such file
    exec: {}: executable file not found | failed to spawn: {} | spawn {} enoent | command {} not found
    failed to run command {}: no such file | xargs: {}: no such file | make: {}: no such file
    {} was not found; run without arguments | no version is set for command {} | shim: {}$
    {}: commande introuvable | {}: befehl nicht gefunden | {}: comando não encontrado
    {}: orden no encontrada | {}: 未找到命令 | {}: コマンドが見つかりません
"""
PROGRAM_NAME = re.compile(r"[a-z_\d][\w.+@-]*[a-z\d+]|[A-Z][a-z]*[A-Z\d]\w*|R|Rscript")
_PROSE = {"an", "and", "is", "it", "of", "or", "that", "the", "this", "to", "we", "when", "with"}


def _step_not_found(steps: list[Step], word: str, line: str) -> Step | None:
    """The step whose program is missing, unless it is a line of prose that a broken quotation let out."""
    if "=" in word and "recognized" in line:
        return next((step for step in steps if step.simple.words[0] == word), None)
    if word.startswith(":"):  # What is left of `$env:NAME` in a Unix shell.
        return next((step for step in steps if step.program.startswith("$env:")), None)
    step = common.step_running(steps, word, line)
    if step is None or SHAPES["windows-command"](step) or "/" in word or "\\" in word:
        return step
    spilled = step.simple.before == ";" and any(
        each.simple.document or "\n" in each.simple.text for each in step.earlier()
    )
    is_prose = spilled and all(re.fullmatch(r"[\w,.:!?']+", each) for each in step.words[1:])
    return step if PROGRAM_NAME.fullmatch(step.program) and not is_prose and word not in _PROSE else None


def _blame_emptied_path(found: Diagnosis) -> Diagnosis:
    """Blames an assignment to `path`, which in zsh empties PATH and makes every program seem missing."""
    step = next((step for step in found.steps if reserved_variable(step) == "path"), None)
    if step and found.line.startswith(ZSH_PREFIXES):
        return replace(found, kind=shell.RESERVED, step=step, word="path")
    return found


def _program(found: Diagnosis) -> Cause:
    step, name, by_windows = found.step, found.step.program, "recognized" in found.pattern
    if "/" in step.words[0] or "\\" in step.words[0]:
        return paths.missing_path(found)
    if step.runner:
        return _needs(found)
    if name in BASH_BUILTINS and not by_windows:
        return shell.dialect(found, "bashism")
    if "=" in found.word and by_windows:
        return shell.dialect(found, "assignment-prefix")
    if by_windows and SHAPES["unix-tool"](step):
        summary = f"This is a Windows shell, without Unix tools such as `{name}`. Use its own commands."
        return Cause(PROGRAM, "unix tools", summary, [Trigger(shape="unix-tool", probe="program")])
    if not by_windows and SHAPES["windows-command"](step):
        summary = f"This is a Unix shell, without PowerShell or cmd commands such as `{one_line(name, 40)}`."
        return Cause(PROGRAM, "windows commands", summary, [Trigger(shape="windows-command")])
    summary = f"`{one_line(name, 60)}` is not installed here, or not on PATH: {quoted(found.line)}."
    return Cause(
        PROGRAM, name, summary, [Trigger(command=name, probe="program")], not programs.asks_for_help(step)
    )


def _is_missing_everywhere(triggers: tuple[Trigger, ...], fix: str) -> bool:
    """Whether the machine lacks a program. One that its fix still runs is among the project's own tools."""
    return {each.program for each in triggers}.isdisjoint(map(program_name, fix.split()))


PROGRAM = Kind(
    "program",
    errors=NOT_FOUND,
    blame=_step_not_found,
    refine=_blame_emptied_path,
    when_hidden=True,
    cause=_program,
    about_machine=_is_missing_everywhere,
    lists_others="any",
    exact=True,
    any_tool_fixes=True,
    heeded_by="program",
)


def _needs(found: Diagnosis) -> Cause:
    step, name = found.step, one_line(found.word, 60)
    is_named = step.runner or name in " ".join(step.words[1:]).split()  # As `ssh host 'jq .'` names it.
    trigger = Trigger(command=step.runner or head(step), mentions=name if is_named else "")
    summary = f"`{trigger.command}` cannot find `{name}`: {quoted(found.line)}."
    return Cause(NEEDS, name, summary, [trigger], sure=not found.hidden)


# A program that some other program runs is missing.
NEEDS = Kind("needs", cause=_needs, often_cured=True, retires_by="sessions", any_tool_fixes=True)


def _step_importing(steps: list[Step], word: str, line: str) -> Step | None:
    if word.startswith((".", "node_modules/")) or is_absolute(word):
        return None
    interpreters = (step for step in steps if step.program in programs.INTERPRETERS)
    name = word.partition(".")[0]
    inline = [step for step in interpreters if name in step.simple.text + step.simple.document]
    return inline[-1] if inline else common.likeliest_step(steps, word, line)


def _module(found: Diagnosis) -> Cause:
    """Missing from a one-off script, a module is not installed. From the project's code, it may be a bug."""
    step, script = found.step, found.step.simple.text + found.step.simple.document
    name = one_line(found.word if found.word.startswith("@") else re.split(r"[./]", found.word)[0], 60)
    is_part = "named" in found.pattern and "." in found.word  # Python names the first part that is missing.
    name = one_line(found.word, 60) if is_part else name
    importing = rf"(import|from|require|-m|-M|-r|use|,)[ ('\"]{{0,3}}{re.escape(name)}\b"
    shape = "no-environment" if outside_environment(step) else ""
    if step.program in programs.INTERPRETERS and re.search(importing, script):
        by_folder = step.program == "node" and step.folder  # Each package of a monorepo has its own.
        where = f"in `{paths.short_folder(step.folder)}`" if by_folder else "here"
        summary = f"`{step.program}` cannot import `{name}` {where}: {quoted(found.line)}."
        return Cause(
            MODULE, name, summary, [Trigger(command=step.program, mentions=name, shape=shape)], not is_part
        )
    summary = f"`{head(step)}` cannot import `{name}`: {quoted(found.line)}."
    return Cause(MODULE, name, summary, [Trigger(command=head(step), shape=shape)], sure=False)


def inactive_environment(found: Diagnosis, cause: Cause) -> Cause:
    """A missing module's cause once an environment has supplied it. Any other script will need that too."""
    any_script = Trigger(command=found.step.program, shape="script-and-no-environment")
    if found.step.program not in programs.INTERPRETERS or not SHAPES[any_script.shape](found.step):
        return cause
    summary = f"Plain `{found.step.program}` lacks what this project's scripts import: {quoted(found.line)}."
    return replace(cause, summary=summary, candidates=[any_script, *cause.candidates])


MODULE = Kind(
    "module",
    errors="""
        no module named {} | cannot find module {} | cannot find package {} | cannot load such file -- {}
        cant locate {} in @inc | there is no package called {}
    """,
    blame=_step_importing,
    when_hidden=True,
    amid_tests=True,
    in_logs=True,
    is_feedback=lambda found: programs.is_checker(found.step) or found.output.shows(TEST_REPORT),
    cause=_module,
    needs_sessions=True,
    lists_others="any",
    retires_by="sessions",
    is_moved=common.rerun_elsewhere,
    setting_confirms=True,
)


def _step_using(steps: list[Step], word: str, _line: str) -> Step | None:
    """The one-off script that uses a name. In the project's own code, a missing name is only a bug."""
    scripts = (step for step in steps if step.program in programs.INTERPRETERS and not SHAPES["script"](step))
    return next((step for step in scripts if word in step.simple.text + step.simple.document), None)


def _attribute(found: Diagnosis) -> Cause:
    name = one_line(found.word, 60)
    owner = re.search(r"module '([\w.]+)'", found.line)
    whole = f"{owner[1]}.{name}" if owner else name
    trigger = Trigger(command=found.step.program, mentions=whole if whole in found.step.simple.text else name)
    summary = f"An installed module has no `{name}`: {quoted(found.line)}."
    return Cause(ATTRIBUTE, signature(found.line), summary, [trigger])


ATTRIBUTE = Kind(
    "attribute",
    errors="module…has no attribute {}",
    blame=_step_using,
    cause=_attribute,
    scope="project",
)

SETUP = Kind(
    "setup",
    errors="""
        externally-managed-environment | config files…are not trusted | .envrc is blocked
        dubious ownership | cannot connect to the docker daemon | failed to connect to the docker api
        please tell me who you are | please run:…auth login | you are not logged in
        unable to locate credentials | has no upstream branch | java_home is not set
        unable to locate a java runtime | no virtual environment found | run bundle install to install
        node_modules missing | couldnt find the node_modules state file
        running scripts is disabled on this system | migrations are pending | did not initialize yet
        please run terraform init | the input device is not a tty | must be run in an interactive terminal
        stdin is not a terminal | terminal is dumb, but editor unset
        a terminal is required to read the password | no default toolchain is configured
        the engine…is incompatible with this module | bad interpreter
        your ruby version is…but your gemfile | need to specify how to reconcile divergent branches
        can not approve your own pull request | is already used by worktree | is already checked out at
        can only install with an existing package-lock | this project is configured to use
        eunsupportedprotocol | release version…not supported | invalid target release
        unsupported class file major version | compiled by a more recent version of the java
        requires rustc | requires a different python | does not meet your requirement
        unknown file extension | require is not defined in es module
        cannot use import statement outside a module | codec cant encode character | gpg failed to sign
        refusing to allow an oauth app | missing required scopes | protected branch update failed
        you must first push the current branch | build constraints exclude all go files
        read-only file system | argument list too long | is being deprecated in favor of
        raw mode is not supported | could not open lock file…permission denied
        cannot be used without…frozen-lockfile | operation not permitted | err_pnpm_adding_to_root
        environment is non-interactive | not running interactively | aborted removal of modules
        device not configured | could not read username for | permission denied (publickey)
        you have already activated | initialization required
        module not installed | inconsistent dependency lock
        settings are not configured | apps arent loaded yet | allowed memory size of | heap out of memory
        executable doesnt exist at | sdk location not found | requires xcode, but active developer directory
        are not allowed on this repository | repository rule violations found | no default remote repository
        there is no tracking information | [type-empty] | must use import to load es module | err_require_esm
        top-level await is currently not supported | cannot be launched inside another
        eresolve | node.js version…is required | requires cgo | run conda init before | requires sdk version
        permission denied while trying to connect to the docker | environment variable not found
    """,
    cause=lambda found: common.generic_cause(found, found.pattern, sure=True, bare="first"),
    often_cured=True,
    retires_by="sessions",
    any_tool_fixes=True,
)


def missing_step(step: Step, preparation: Step, removed: str, error: str) -> Cause:
    """The cause when a step worked unchanged after a preparation, which may have removed a path."""
    if removed:
        summary = (
            f"What is left in `{removed}` has made `{head(step)}` fail. Look there first if it fails again."
        )
        # An error has no other reason to name a scratch folder, as it may have to name `node_modules`.
        scratch = re.search(r"(^|/)te?mp\b", removed) is not None
        return Cause(FIRST, removed, summary, sure=scratch, symptom=removed if scratch else "")
    server = programs.local_server(step)
    called = f"{head(step)} {server}".strip()
    first = programs.shown(preparation, 60) + (" &" if preparation.simple.after == "&" else "")
    summary = f"`{called}` has needed `{first}` first{error}."
    trigger = Trigger(command=head(step), mentions=server, unless_after=head(preparation))
    return Cause(FIRST, head(preparation), summary, [trigger], sure=False)


FIRST = Kind(
    "first", scope="project", needs_sessions=True, says_remedy=True, often_cured=True, retires_by="sessions"
)


def broken_program(step: Step, line: str) -> Cause:
    """The cause if a program turns out to fail the same way however it is called."""
    summary = (
        f"`{step.program}` has failed however it was called: {quoted(line)}. If it still does, tell the user."
    )
    return Cause(BROKEN, step.program, summary, [Trigger(command=step.program)], sure=False)


BROKEN = Kind("broken", any_error=True)
