"""Matches a command line against the commands that a check names, such as `git push --force`.

A pattern is written as a command. A call fits if it has the same program and subcommands, and all of the
pattern's other words and redirections, in any order and in any known spelling.
"""

from __future__ import annotations

import os
import re
from fnmatch import fnmatchcase

from brain._senses.shell import programs
from brain._senses.shell.lexer import SimpleCommand, split
from brain._senses.shell.parser import Step, parse, place, program_name

_PROGRAMS = {"python3": "python", "pip3": "pip"}
_SCRIPT_RUNNERS = ("npm", "pnpm", "yarn", "bun")  # To these, `run lint` is `lint`.
_ABBREVIATIONS = {
    "npm": {"i": "install", "in": "install", "add": "install", "t": "test", "un": "uninstall"}
    | {"rm": "uninstall", "remove": "uninstall", "up": "update", "upgrade": "update"},
    "pnpm": {"i": "install", "t": "test", "rm": "remove", "uninstall": "remove", "up": "update"},
    "bun": {"i": "install", "a": "add", "rm": "remove"},
    "cargo": {"b": "build", "c": "check", "r": "run", "t": "test"},
}
_LONG_OPTIONS = {
    "rm": {"-r": "--recursive", "-R": "--recursive"},
    "make": {"-n": "--dry-run"},
    "sed": {"-i": "--in-place"},
    "docker compose down": {"-v": "--volumes"},
    "git add": {"-A": "--all"},
    "git commit": {"-a": "--all"},
    "git push": {"-d": "--delete", "-h": "--help", "-n": "--dry-run"},
    "npm install": {"-g": "--global"},
}
_FOLDER_OPTIONS = ("-C", "--prefix", "--dir", "--cwd", "--directory")
# Options that can stand before a subcommand, with their value as the next word.
_VALUED = re.compile(
    r"-[CcfFnpRw]|--(?!no-|ignore-)([\w-]+-)?(cache|\w*config|context|cwd|dir|directory|file|filter|host"
    r"|\w*level|name|namespace|path|prefix|profile|project|region|registry|repo|tree|url|workspace)"
)
_PROSE_OPTION = re.compile(r"-[a-z]{0,3}m|--(message|body|title|notes)")
_UNBUNDLED = ("find", "go", "java", "terraform", "xcodebuild")  # Their long options have one dash.
_REHEARSALS = {"--help", "--version", "--dry-run", "--collect-only", "--co", "--listTests", "--no-run"}
_REHEARSALS |= {"--exit-zero", "--fixtures"}
_EDITORS = {"apply_patch", "cp", "ln", "mv", "patch", "rm", "tee", "touch", "truncate"}
_GIT_EDITS = {"am", "apply", "checkout", "cherry-pick", "merge", "mv", "pull", "rebase", "restore", "revert"}
_GIT_EDITS |= {"rm", "stash", "switch"}
_GIT_KEEPS_FILES = {"-b", "-B", "-c", "-C", "--cached", "--staged", "drop", "list", "show"}


class Command:
    """One simple command of a line, with its wrappers and the operators around it."""

    def __init__(self, steps: list[Step], depth: int) -> None:
        self.steps, self.simple = steps, steps[0].simple
        self.before, self.after = self.simple.before, self.simple.after
        self.depth = depth + self.simple.depth - self.simple.closes  # That of the operator after it.
        self.hidden = self.simple.substituted or "!" in self.simple.words[:2]  # Its status is not the line's.

    def folder(self) -> str | None:
        """The folder that it works on, which for `git -C web push` is `web`."""
        step = self.steps[-1]
        for option, value in zip(step.words, step.words[1:], strict=False):
            if option in _FOLDER_OPTIONS and (step.program != "git" or option == step.words[1]):
                return place(value, step.folder)
        return step.folder

    def moves(self) -> bool:
        """Whether it only changes the folder."""
        return self.steps[-1].program in ("cd", "pushd")

    def is_rehearsal(self) -> bool:
        """Whether it only asks about its job, as `pytest --version` does."""
        words = _spelled(self.steps[-1])
        return words[1:] in (["-h"], ["-V"]) or not _REHEARSALS.isdisjoint(words)

    def edited(self) -> list[str | None]:
        """The paths that it is known to change. None stands for one that cannot be told."""
        step = self.steps[-1]
        program, *words = _spelled(step)
        paths = [path for operator, path in self.simple.redirects if operator.endswith((">", ">|"))]
        if program in _EDITORS:
            operands = step.non_options
            paths += (operands[-1:] if program in ("cp", "ln") else operands) or ["."]
        elif program == "git":
            verb, *rest = words[_subcommand(words) :] or [""]
            paths += (
                ["."]
                if (verb in _GIT_EDITS and _GIT_KEEPS_FILES.isdisjoint(rest)) or "--hard" in rest
                else []
            )
        elif {"--write", "--fix", "--in-place"} & {*words} or (program == "perl" and "-i" in words):
            paths.append(".")
        return [place(path, step.folder) for path in paths]


def commands(line: str, cwd: str | None = None) -> list[Command]:
    """The simple commands of a line, in order. Those inside a `bash -c` follow it, as a subshell."""
    steps: dict[SimpleCommand, list[Step]] = {}
    for step in parse(line, cwd):
        steps.setdefault(step.simple, []).append(step)
    outermost = set(split(line))
    found: list[Command] = []
    for simple, layers in steps.items():
        if simple in outermost:
            found.append(outer := Command(layers, 0))
            ending = outer.after, outer.depth
            continue
        inner = Command(layers, outer.simple.depth + 1)
        inner.hidden |= outer.hidden or outer.before == "||"
        if not inner.after and not simple.substituted:  # The script's last command ends the shell.
            outer.after, (inner.after, inner.depth) = "&&", ending
        found.append(inner)
    return found


def find(pattern: str, line: list[Command], *, any_wrapper: bool = False) -> list[int]:
    """The positions at which a line fits a pattern. With `any_wrapper`, the pattern's own are left out."""
    wanted = parsed(pattern)
    return [
        at
        for at in range(len(line) - len(wanted) + 1 if wanted else 0)
        if all(
            _fits(one, other, any_wrapper) and one.after in ("", other.after)
            for one, other in zip(wanted, line[at:], strict=False)
        )
    ]


def runs(need: str, line: list[Command]) -> list[int]:
    """The positions at which a line really runs a needed command, through whichever wrappers."""
    folder, command = folder_and_command(need)
    found = (at for at in find(command, line, any_wrapper=True) if not line[at].is_rehearsal())
    return [at for at in found if (line[at].folder() or folder).endswith(folder)]


def folder_and_command(need: str) -> tuple[str, str]:
    """What the folder of a need must end in, if it begins with a `cd`, and the rest of it."""
    first = parsed(need)[0]
    if not first.moves():
        return "", need
    return first.simple.words[-1], need.removeprefix(f"{first.simple.text} && ")


def passes(need: str, line: list[Command], until: int) -> list[int]:
    """The runs that must have passed once the command at `until` starts, or past the end the line passes."""
    return [at for at in runs(need, line[:until]) if _must_pass(line, at, until)]


def _must_pass(line: list[Command], at: int, until: int) -> bool:
    """Whether a failure of the command `at` would be passed on as far as `until`.

    `&&` and `|| exit 1` pass a failure on. A pipe does after `set -o pipefail`, and `;` after `set -e`.
    """
    first, options = line[at], _options(line[:at])
    if first.hidden or first.before == "||":
        return False
    if (keyword := first.simple.words[0]) in ("if", "elif", "while", "until"):
        return keyword == "if" and at + 1 == until < len(line) and line[until].simple.words[0] == "then"
    depth, is_last = first.depth, True  # Whether its status is still that of the list.
    for each, following in zip(line[at:until], [*line[at + 1 : until], None], strict=True):
        if each.depth < depth:  # Its group has ended, with its status.
            depth, is_last = each.depth, True
        if each.simple.substituted or each.depth > depth or not each.after:
            continue
        if each.after == "&&":
            is_last = False
        elif each.after == "|":
            if is_last and not ("pipefail" in options and following):
                return False
        elif each.after == "||" and following:
            return following.simple.words in (["exit"], ["exit", "1"]) and not following.simple.depth
        else:
            return each.after == ";" and is_last and "errexit" in options
    return True


def _options(line: list[Command]) -> set[str]:
    """The shell's options that are on after these commands, as far as their `set` commands show."""
    on: set[str] = set()
    for name, *words in (each.simple.words for each in line if each.depth == 0):
        for word, following in zip(words, [*words[1:], ""], strict=False) if name == "set" else ():
            named = {option for letter, option in (("e", "errexit"), ("o", following)) if letter in word}
            on = on | named if word.startswith("-") else on - named if word.startswith("+") else on
    return on


def hints(pattern: str) -> list[list[str]]:
    """Lists of words, of which a line that fits a pattern holds one whole. So most lines need no parsing."""
    step = parsed(pattern)[0].steps[-1]
    program, *words = _spelled(step)
    verbs = [word for word in words if not word.startswith("-")][: len(programs.head(step).split()) - 1]
    shorter = [[other] for other, verb in _ABBREVIATIONS.get(program, {}).items() if verb in verbs]
    return [
        [word for word in (program, *spelling) if "*" not in word]
        for spelling in ([[]] if program == "yarn" and "install" in verbs else [verbs, *shorter])
    ]


def parsed(pattern: str) -> list[Command]:
    """A pattern's commands. One that is only a redirection stands for any program."""
    return commands(f"* {pattern}" if re.match(r"\s*[\d&]?[<>]", pattern) else pattern)


def _fits(pattern: Command, call: Command, any_wrapper: bool) -> bool:
    words = pattern.simple.words
    variables = [word for word in words[: pattern.steps[0].end] if re.match(r"\w+=", word)]
    layers = [step for step in pattern.steps if step.words[0] not in variables][-1 if any_wrapper else 0 :]
    candidates = iter(call.steps)  # Shared, so that wrappers match in their order.
    return (
        all(any(_step_fits(layer, step) for step in candidates) for layer in layers)
        and all(_holds(call.simple.words, word) for word in variables)
        and all(_holds(_redirects(call), each) for each in _redirects(pattern))
    )


def _step_fits(pattern: Step, step: Step) -> bool:
    (program, *wanted), words = _spelled(pattern), _spelled(step)
    if program == "python" and not wanted:  # "Never bare python" leaves `python3` and `uv run python`.
        return step.program == pattern.program and not step.runner
    if words[0] != program and words[0] in programs.INTERPRETERS and step.words[1:]:
        words = [program_name(step.words[1]), *words[2:]]  # `bash lint.sh` is `./lint.sh`.
    if words[0] == "yarn" and all(word.startswith("-") for word in words[1:]):
        words.append("install")
    if not _holds(words[:1], program) or ("--help" in words and "--help" not in wanted):
        return False
    depth = 0 if program in ("make", "gradlew", "mvn") else len(programs.head(pattern).split()) - 1
    rest = words[1:]
    for verb in [word for word in wanted if not word.startswith("-")][:depth]:
        at = _subcommand(rest, verb)
        if not _holds(rest[at : at + 1], verb):
            return False
        del rest[at]
        wanted.remove(verb)
    if program == "git":
        rest = rest[2:] if words[1:2] == ["-C"] and "-C" not in wanted else rest
        rest += ["--force" for word in rest if word.startswith("+")]
        rest += [
            word.rpartition(":")[2].lstrip("+").removeprefix("refs/heads/") for word in rest
        ]  # HEAD:main
    return all(_holds(rest, word) for word in wanted)


def _subcommand(words: list[str], wanted: str = "") -> int:
    """The position of the first word that is neither an option nor an option's value."""
    for at, word in enumerate(words):
        is_value = at > 0 and _VALUED.fullmatch(words[at - 1]) and word != wanted
        if not word.startswith(("-", "+")) and not is_value:
            return at
    return len(words)


def _spelled(step: Step) -> list[str]:
    """A step's words in one spelling: no abbreviations, bundled options or commit messages."""
    name = re.sub(r"^(python3|pip3)\.\d+$", r"\1", step.program)
    program, words, valued = _PROGRAMS.get(name, name), [], []
    has_prose = program in ("git", "gh")
    for previous, word in zip(step.words, step.words[1:], strict=False):
        if has_prose and _PROSE_OPTION.fullmatch(previous):
            continue
        if re.fullmatch(r"-[A-Za-z]{2,4}|-i\.\w+", word) and program not in _UNBUNDLED:
            words += [f"-{letter}" for letter in word[1:].partition(".")[0]]
        elif word.startswith("--") and "=" in word:
            valued += word.split("=", 1)  # Kept for the end, where no value is taken for a subcommand.
        else:
            words.append(word.replace(os.path.expanduser("~/"), "~/").rstrip("/").removeprefix("./") or word)
    at = _subcommand(words, "run")
    if program in _SCRIPT_RUNNERS and words[at : at + 1] in (["run"], ["run-script"]) and words[at + 1 :]:
        del words[at]
    elif at < len(words):
        words[at] = _ABBREVIATIONS.get(program, {}).get(words[at], words[at])
    rest = words[at + 1 :]
    verbs = [program, *words[at : at + 1], *rest[_subcommand(rest) :][:1]]
    names = (" ".join(verbs[:length]) for length in (1, 2, 3))
    long = programs.long_options(step) | next(filter(None, map(_LONG_OPTIONS.get, names)), {})
    return [program, *(long.get(word, word) for word in words), *valued]


def _redirects(command: Command) -> list[str]:
    """Each redirection as one word. `&>` is also the two that it stands for."""
    found = [(operator.removeprefix("1"), path) for operator, path in command.simple.redirects]
    both = [
        (stream + operator[1:], path)
        for operator, path in found
        if operator[0] == "&"
        for stream in ("", "2")
    ]
    return [operator + path.removeprefix("./") for operator, path in found + both]


def _holds(words: list[str], wanted: str) -> bool:
    """Whether one of the words is the wanted one, in which `*` stands for any text."""
    if "*" not in wanted:
        return wanted in words
    return any(fnmatchcase(word, wanted.replace("[", "[[]")) for word in words)
