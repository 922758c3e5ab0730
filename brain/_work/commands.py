"""The user's commands for a run. They come from flags, the environment or the user's own config file."""

import os
import re
import shlex
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec import Struct

from brain._core import user_config
from brain._senses.errors import InputError

PROMPT = "{prompt}"
_SHELL_SYNTAX = {"&&", "||", "|", ";", "&", ">", ">>", "<", "2>&1"}

Command = str | Sequence[str]


class _Configured(Struct, forbid_unknown_fields=True):
    agent: str | list[str] = ""
    fallback: str | list[str] = ""
    check: str | list[str] = ""


def chosen(given: Mapping[str, Command | None], project: Path) -> dict[str, list[str]]:
    """The words of each command that is set: `agent`, `fallback` and `check`."""
    configured = user_config.section("run", _Configured) or _Configured()
    found = {
        role: command or os.environ.get(f"BRAIN_RUN_{role.upper()}") or getattr(configured, role)
        for role, command in given.items()
    }
    return {role: _words(role, command, project) for role, command in found.items() if command}


def missing_agent() -> InputError:
    return InputError(
        'There is no agent command. Give one, as in --agent "claude -p",\n'
        f"or set `agent` under `run:` in {user_config.path()}."
    )


def with_prompt(words: list[str], prompt: str) -> tuple[list[str], str]:
    """The words to run and their stdin. The prompt replaces `{prompt}`, or else goes to stdin."""
    if any(PROMPT in word for word in words):
        return [word.replace(PROMPT, prompt) for word in words], ""
    return words, prompt


def _words(role: str, command: Command, project: Path) -> list[str]:
    try:
        words = shlex.split(command) if isinstance(command, str) else list(command)
    except ValueError as error:
        raise InputError(f"The {role} command cannot be split into words: {error}.") from None
    if not words:
        raise InputError(f"The {role} command is empty.")
    if syntax := _SHELL_SYNTAX.intersection(words):
        raise InputError(
            f"The {role} command is not run by a shell, so {min(syntax)} cannot work. Use a script."
        )
    # Inside a longer word, as in `sh -c "agent {prompt}"`, the prompt would be read as code.
    if any(PROMPT in word and not re.fullmatch(r"(--[\w-]+=)?\{prompt\}", word) for word in words):
        raise InputError(f"In the {role} command, {PROMPT} must be an argument of its own.")
    program = os.path.expanduser(words[0])
    if not (path := shutil.which(program) or (os.sep in program and shutil.which(project / program))):
        raise InputError(f"The {role} command cannot start: {words[0]} is not found, or is not executable.")
    return [os.path.abspath(path), *words[1:]]
