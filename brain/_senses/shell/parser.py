"""Reads a command line as a shell does, into the steps that it would run. Nothing is ever run."""

from __future__ import annotations

import os
import posixpath

from brain._senses.shell.lexer import OPAQUE, SimpleCommand, split

_MAX_STEPS = 500
_KEYWORDS = {"if", "then", "else", "elif", "while", "until", "do", "!", "{", "}", "done", "fi", "esac"}
_SHELLS = {"sh", "bash", "zsh", "dash", "ksh"}

# Programs that run the rest of their words, and those of their options that take a value.
_WRAPPERS = {
    "builtin": "",
    "command": "",
    "doas": "-u",
    "env": "-u -C",
    "exec": "",
    "gtimeout": "-s -k",
    "nice": "-n",
    "nohup": "",
    "stdbuf": "",
    "sudo": "-u -g",
    "time": "-f -o",
    "timeout": "-s -k",
    "watch": "-n",
    "xargs": "-I -n -P -L -d -s",
}
# These also look for the program somewhere other than on PATH.
_RUNNERS = {
    "bundle exec": "",
    "bunx": "",
    "conda run": "-n -p --name",
    "coverage run": "--source --rcfile",
    "hatch run": "",
    "mise exec": "",
    "npm exec": "-w",
    "npx": "-p --package",
    "pdm run": "",
    "pipenv run": "",
    "pipx run": "--spec",
    "pnpm dlx": "",
    "pnpm exec": "",
    "poetry run": "",
    "python -m": "",
    "python3 -m": "",
    "uv run": "-p --python --with --extra --group --project --directory --package",
    "uvx": "--from --with",
}
# An unknown word in front of one of these is taken for a wrapper, as `rtk` and `dotenv --` are.
WELL_KNOWN = frozenset(
    """
    ansible apt aws az bazel brew bun bundle cargo cat cmake composer curl dart deno docker dotnet find
    flutter gcloud gem gh git go gradle grep helm jest just kubectl ls make mise mix mvn node npm npx php
    pip pip3 pnpm podman poetry psql pytest python python3 rails rake rg rspec ruby ruff swift task
    terraform tsc turbo uv vitest yarn
    """.split()
)
# These take a program's name as plain text.
_NAME_PROGRAMS = frozenset(
    """
    ack ag asdf awk case cd command cp echo fd for hash head killall ln man mkdir mv nvm pgrep pkill printf
    pyenv rm sed ssh tail test tldr touch type where whereis which [ [[ Get-Command
    """.split()
)
_HANDS_OVER = ("--", "exec", "proxy", "run")


class Step:
    """One program with its arguments. A wrapper and what it wraps are a step each."""

    __slots__ = ("bare", "decisive", "end", "folder", "previous", "program", "runner", "simple", "words")

    def __init__(self, simple: SimpleCommand, start: int, end: int, folder: str | None, runner: str) -> None:
        self.simple = simple
        self.words = simple.words[start:end]
        self.bare = simple.bare[start:end]
        self.end = end  # where its words end among those of the simple command
        self.program = program_name(self.words[0])
        self.folder = folder  # None when it cannot be told
        self.runner = runner  # such as "uv run"
        self.decisive = False  # whether the line's success proves this step's
        self.previous: Step | None = None

    @property
    def is_innermost(self) -> bool:
        """Whether it wraps no other step."""
        return self.end == len(self.simple.words)

    @property
    def non_options(self) -> list[str]:
        """Its words after the program that do not begin with a dash."""
        return [word for word in self.words[1:] if not word.startswith("-")]

    def earlier(self) -> list[Step]:
        """The steps of the line that start before this one, the nearest first."""
        steps, step = [], self.previous
        while step:
            steps.append(step)
            step = step.previous
        return steps


def parse(command: str, cwd: str | None = None) -> list[Step]:
    """The steps of a command line, in the order in which they start."""
    steps = _steps(split(command), place(cwd) if cwd else None, nested=False)[:_MAX_STEPS]
    for at in range(1, len(steps)):
        steps[at].previous = steps[at - 1]
    return steps


def program_name(word: str) -> str:
    name = word.replace("\\", "/").rpartition("/")[2]
    return name[:-4] if name.lower().endswith((".exe", ".cmd", ".bat")) else name


def place(path: str, folder: str | None = None) -> str | None:
    """Normalise a path seen from `folder`: absolute, with forward slashes, and `~` for home.

    None if it cannot be told without running the shell.
    """
    path = path.replace("\\", "/")
    if path == "-" or "$" in path or OPAQUE in path:
        return None
    if folder and folder[1:2] == ":" and path[:1] == "/" and path[2:3] in ("/", ""):
        path = f"{path[1:2]}:{path[2:]}"  # Git Bash writes C:/ as /c/.
    if path[1:2] == ":":
        path = path[0].upper() + path[1:]
    elif not is_absolute(path):
        if folder is None:
            return None
        path = f"{folder}/{path}"
    home = os.path.expanduser("~").replace("\\", "/").rstrip("/")
    path = posixpath.normpath(home + path[1:] if path.partition("/")[0] == "~" else path)
    return "~" + path[len(home) :] if home and f"{path}/".startswith(f"{home}/") else path


def is_absolute(path: str) -> bool:
    return path[:1] in ("/", "~", "\\") or path[1:2] == ":"


def _steps(simples: list[SimpleCommand], folder: str | None, nested: bool) -> list[Step]:
    steps: list[Step] = []
    folders = [folder]  # one for each open subshell
    for simple, decisive in zip(simples, _decisive(simples), strict=True):
        folders = (folders + folders[-1:] * simple.depth)[: simple.depth + 1]
        for step in _layers(simple, folders[-1]):
            step.decisive = decisive
            steps.append(step)
            if step.program in ("cd", "pushd", "popd", "Set-Location"):
                folders[-1] = _destination(step)
            elif not nested and (script := _script(step)):
                for inner in _steps(split(script), step.folder, nested=True):
                    inner.decisive &= decisive
                    steps.append(inner)
        del folders[len(folders) - simple.closes :]
    return steps


def _decisive(simples: list[SimpleCommand]) -> list[bool]:
    """For each command, whether its failure would fail the whole line.

    Only `&&` passes a failure on. A pipe, `;`, `||` or `&` hides it.
    """
    verdicts: list[bool] = []
    passes_on = True
    for simple in reversed(simples):
        if not simple.substituted:
            passes_on &= simple.after in ("", "&&") or (simple.after == "|" and bool(verdicts))
        shows = simple.after != "|" and simple.before != "||" and not simple.substituted
        verdicts.append(passes_on and shows)
    return verdicts[::-1]


def _layers(simple: SimpleCommand, folder: str | None) -> list[Step]:
    """The steps of one simple command: each wrapper, such as `sudo`, and then what it runs."""
    steps: list[Step] = []
    words, start, runner = simple.words, 0, ""
    while start < len(words):
        if words[start] in _KEYWORDS or _is_assignment(simple.bare[start]):
            start += 1
            continue
        name = program_name(words[start])
        pair = " ".join([name, *words[start + 1 : start + 2]])
        wrapper = pair if pair in _RUNNERS else name
        end = _wrapped_from(words, start, wrapper) if len(steps) < 8 else len(words)
        steps.append(Step(simple, start, end, folder, runner))
        if end == len(words) and len(steps) < 8 and (inner := _guess_wrapped(words, start)):
            end = steps[-1].end = inner  # It keeps all its words, in case they are its own subcommands.
        start, runner = end, wrapper if wrapper in _RUNNERS else runner
    # Assignments on their own run nothing, but can still be at fault.
    return steps or ([Step(simple, len(words) - 1, len(words), folder, "")] if "=" in words[-1] else [])


def _wrapped_from(words: list[str], start: int, wrapper: str) -> int:
    """Where the wrapped command begins, or the end of the words if there is none."""
    valued = _WRAPPERS.get(wrapper, _RUNNERS.get(wrapper))
    at = start + len(wrapper.split())
    if valued is None or (wrapper == "command" and words[at : at + 1] in (["-v"], ["-V"])):
        return len(words)
    while at < len(words) and (words[at].startswith("-") or words[at][:1].isdigit()):
        at += 2 if words[at] in valued.split() else 1
    return min(at, len(words))


def _guess_wrapped(words: list[str], start: int) -> int:
    """Where a well-known program begins behind an unknown one, or 0."""
    name, at = program_name(words[start]), start + 1
    if name in WELL_KNOWN or name in _NAME_PROGRAMS or name in _SHELLS:
        return 0
    while at < len(words) and words[at] in _HANDS_OVER:
        at += 1
    return at if at + 1 < len(words) and words[at] in WELL_KNOWN else 0


def _is_assignment(bare: str) -> bool:
    name, equals, _ = bare.partition("=")
    return bool(equals) and name.rstrip("+").isidentifier()


def _destination(step: Step) -> str | None:
    if step.program == "popd":
        return None
    targets = [word for word in step.words[1:] if word not in ("--", "-P", "-L", "/d")]
    return place(targets[0] if targets else "~", step.folder)


def _script(step: Step) -> str | None:
    """The text that `eval` or a shell was given to run."""
    if step.program == "eval":
        return " ".join(step.words[1:])
    if step.program in _SHELLS:
        for flag, text in zip(step.words[1:], step.words[2:], strict=False):
            if flag.startswith("-") and not flag.startswith("--") and flag.endswith("c"):
                return text
        if all(word.startswith("-") for word in step.words[1:]):
            return step.simple.document.rstrip().rpartition("\n")[0]  # Less the line that ends it.
    return None
