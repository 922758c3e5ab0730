"""Ways of writing a step that are known to go wrong somewhere, whatever the program."""

from __future__ import annotations

from brain._senses.shell.parser import Step, is_absolute

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_LONG_SLEEP_SECONDS = 20
_TAKE_PATTERNS = ("-name", "-iname", "-path", "-ipath", "--include", "--exclude", "--glob", "-g")
_TAKE_NO_PATHS = {"echo", "printf", "mkdir", "test", "[", "[[", "for", "case", "gh", "curl"}
_SCRIPTS = (".py", ".js", ".mjs", ".ts", ".rb", ".sh", ".php", ".ps1")
# With one of these, a tool works on a project elsewhere, or needs none.
_NO_PROJECT_HERE = {
    *("-C", "-f", "--cwd", "--dir", "--directory", "--manifest-path", "--prefix", "--project"),
    *("-g", "--global", "--help", "--version", "clone", "env", "help", "init", "new", "version"),
}
_UNIX_TOOLS = {
    "awk",
    "chmod",
    "export",
    "grep",
    "head",
    "sed",
    "source",
    "tail",
    "touch",
    "wc",
    "which",
    "xargs",
}
BASH_BUILTINS = ("compgen", "declare", "mapfile", "readarray", "shopt")
_CMD_COMMANDS = {"cls", "copy", "del", "findstr", "move", "ren"}
_GIT_TAKES_PATHS = {"add", "diff", "mv", "restore", "rm", "status", "--"}
_CHANGE_PATH = {"source", ".", "export", "eval", "nvm", "conda", "pyenv", "alias"}
_TAKE_TEXT_FIRST = {"grep", "egrep", "rg", "sed", "awk", "jq"}


def globs(step: Step) -> list[str]:
    """The words that the shell would try to expand into file names."""
    if step.program in ("[[", "case"):
        return []
    return [word for word, bare in zip(step.words[1:], step.bare[1:], strict=True) if _is_pattern(bare)]


def relative_paths(step: Step) -> list[str]:
    """The arguments that may name something under the working directory, less any leading `./`."""
    if step.program in _TAKE_NO_PATHS or "-C" in step.words:
        return []
    operands = step.non_options
    if step.program in _TAKE_TEXT_FIRST:
        operands = operands[1:]
    elif step.program == "find":
        operands = operands[:1]
    elif step.program == "git" and (_GIT_TAKES_PATHS.isdisjoint(step.words) or "worktree" in step.words):
        operands = [
            word for word in operands if "/" in word and "." in word.rpartition("/")[2]
        ]  # Not branches.
    elif step.program not in ("cd", "pushd", "ls"):
        operands = [word for word in (step.words[0], *operands) if "/" in word or word.endswith(_SCRIPTS)]
    paths = (word.replace("\\", "/").removeprefix("./") for word in operands + step.simple.files)
    return [path for path in paths if _is_relative_path(path)]


def first_part(path: str) -> str:
    return path.partition("/")[0]


def doubled_paths(step: Step) -> list[str]:
    """Paths that begin with a folder that the shell is already inside, as `src/a.py` does in `src`."""
    folder = f"{step.folder}/"
    return [
        path
        for path in relative_paths(step)
        if folder.endswith(f"/{first_part(path)}/")
        or ("/" in path and f"/{'/'.join(path.split('/')[:2])}/" in folder)
    ]


def _is_relative_path(path: str) -> bool:
    first = first_part(path)
    return (
        bool(first.strip(".")) and not is_absolute(path) and not any(mark in first for mark in " \n$*?{:=@")
    )


def _is_pattern(word: str) -> bool:
    return "*" in word or "?" in word or "/(" in word or 0 <= word.find("[") < word.find("]") - 1


def _for_the_program(step: Step, index: int) -> bool:
    """Whether a pattern is not for the shell: an option's value, a URL's query, a name with brackets."""
    word = step.words[index]
    if word.startswith("-") or step.words[index - 1] in _TAKE_PATTERNS:
        return True
    return "=" in word.partition("?")[2] or not any(mark in word for mark in "*?$")


def _program_patterns(step: Step) -> list[int]:
    return [
        at for at, word in enumerate(step.words) if at and _is_pattern(word) and _for_the_program(step, at)
    ]


def _leading_sleep(step: Step, at_least: float = 0) -> bool:
    simple = step.simple
    if simple.words[0] != "sleep" or simple.before or simple.depth or len(step.words) != 2:
        return False
    seconds = step.words[1].rstrip("s")
    return seconds.replace(".", "", 1).isdecimal() and float(seconds) >= at_least


def _names_posix_path(step: Step) -> bool:
    """Git Bash translates a path that is a whole argument, but not one inside a script."""
    inner = (piece for word in step.words[1:] for piece in word.replace('"', "'").split("'")[1:])
    return any(piece.startswith("/tmp/") or (piece[:1] == piece[2:3] == "/") for piece in inner)


def _uses_bashism(step: Step) -> bool:
    expansions = (word.partition("${")[2] for word in step.simple.words)
    return step.program in (*BASH_BUILTINS, "[[", "source") or any(
        "^" in text or ",," in text for text in expansions
    )


def _after_in_place(step: Step) -> str | None:
    """The word after a lone `-i`, which BSD's `sed` takes for a suffix and GNU's does not."""
    return step.words[step.words.index("-i") + 1] if "-i" in step.words[:-1] else None


def _has_bare_backslash(step: Step) -> bool:
    return any(
        "\\" in word and word[0] == bare[0] for word, bare in zip(step.words, step.bare, strict=True) if word
    )


def _is_windows_command(step: Step) -> bool:
    verb, _, noun = step.program.partition("-")
    return (
        step.program in _CMD_COMMANDS
        or step.program.startswith("$env:")
        or (verb.istitle() and noun[:1].isupper())
        or verb == "ForEach"
    )


def _continues_pipeline(step: Step) -> bool:
    """Whether a line holds both a pipe and a backslash that joins it to the next, after `&&`."""
    simples = [each.simple for each in (step, *step.earlier())]
    joined = any(each.continued and each.before == "&&" and "\\\n" not in each.text for each in simples)
    return joined and any(each.after == "|" for each in simples)


def outside_environment(step: Step) -> bool:
    """Whether the shell would look for this step's program on the PATH that it started with."""
    if step.runner or step.words[0] != step.program or any(w.startswith("PATH=") for w in step.simple.words):
        return False
    return not any(other.program in _CHANGE_PATH and _changes_path(other) for other in step.earlier())


def _changes_path(step: Step) -> bool:
    if step.program in ("source", "."):
        return ".env" not in step.words[-1].rpartition("/")[2]  # Such a file holds settings.
    return step.program != "export" or any(word.startswith("PATH=") for word in step.words)


def _runs_script(step: Step) -> bool:
    return any(word.endswith(_SCRIPTS) for word in step.words[1:3])


def _imports_package(step: Step) -> bool:
    """Whether Python is told to run or import a module from outside its standard library."""
    if step.program not in ("python", "python3", "py"):
        return False
    import re
    import sys

    script = "\n".join([*step.simple.words, step.simple.document])
    names = re.findall(r"(?m)(?:(?:^|;) *(?:import|from) |^-m\n)([A-Za-z_]\w*)", script)
    return not sys.stdlib_module_names.issuperset(name for name in names if name != "pip")


def variables(step: Step) -> list[str]:
    """The words in which the shell would put the value of a variable."""
    import re

    unquoted = re.sub(r"""("(?:\\.|[^"])*")|'[^']*'""", lambda found: found[1] or "", step.simple.text)
    names = re.findall(r"(?<!\\)\$\{?[A-Za-z_]\w*", unquoted)
    return [word for word in step.words[1:] if any(name in word for name in names)]


def reserved_variable(step: Step) -> str | None:
    """The name that a step assigns to, if zsh gives that name a meaning of its own."""
    names = [bare.partition("=")[0] for bare in step.simple.bare[:2] if "=" in bare]
    names += step.words[1:2] if step.program == "for" else step.words[1:] if step.program == "read" else []
    return next((name for name in names if name in ("status", "path")), None)


SHAPES: dict[str, Callable[[Step], object]] = {
    "absolute-cd": lambda step: step.program == "cd" and is_absolute(step.words[-1]),
    "and-chain": lambda step: not {"&&", "||"}.isdisjoint((step.simple.before, step.simple.after)),
    "assignment-prefix": lambda step: "=" in step.simple.words[0] and len(step.simple.words) > 1,
    "bashism": _uses_bashism,
    "backticks": lambda step: any("`" in word for word in step.words),
    "bang": lambda step: any(
        "!=" in word or "(!" in word or word[1:].endswith("!") for word in step.words[1:]
    ),
    "continued-line": lambda step: step.simple.continued,
    "continued-pipeline": _continues_pipeline,
    "dev-null": lambda step: "/dev/null" in step.simple.files,
    "doubled-path": doubled_paths,
    "empty-suffix": lambda step: _after_in_place(step) == "",
    "equals-word": lambda step: step.program != "[[" and any(b[:1] == "=" and b[1:] for b in step.bare),
    "foreground": lambda step: step.simple.after != "&" and "timeout" not in step.simple.words[0],
    "glob": globs,
    "here-document": lambda step: step.simple.document,
    "import-and-no-environment": lambda step: _imports_package(step) and outside_environment(step),
    "implied-project": lambda step: _NO_PROJECT_HERE.isdisjoint(
        word.partition("=")[0] for word in step.words
    ),
    "leading-sleep": _leading_sleep,
    "long-leading-sleep": lambda step: _leading_sleep(step, _LONG_SLEEP_SECONDS),
    "multiline-argument": lambda step: any("\n" in word for word in step.words),
    "no-suffix": lambda step: (_after_in_place(step) or ".")[0] != ".",
    "no-environment": outside_environment,
    "piped-variable": lambda step: step.simple.after == "|" and "$" in step.simple.text and variables(step),
    "posix-path-in-script": _names_posix_path,
    "quoted-pattern": lambda step: any(not _is_pattern(step.bare[at]) for at in _program_patterns(step)),
    "quoted-equals": lambda step: any(
        w[:2] == "==" and b[0] != "=" for w, b in zip(step.words, step.bare, strict=True)
    ),
    "reserved-variable": reserved_variable,
    "relative-path": relative_paths,
    "script": _runs_script,
    "script-and-no-environment": lambda step: _runs_script(step) and outside_environment(step),
    "unix-tool": lambda step: step.program in _UNIX_TOOLS,
    "unquoted-backslash": _has_bare_backslash,
    "unquoted-brackets": lambda step: any("/(" in bare for bare in step.bare),
    "windows-command": _is_windows_command,
    "waiting-loop": lambda step: step.program == "sleep" and step.simple.words[0] == "do",
    "unquoted-pattern": lambda step: any(_is_pattern(step.bare[at]) for at in _program_patterns(step)),
}
