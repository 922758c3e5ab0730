"""A judge that is a program: it gets the prompt on stdin and prints its answer."""

import os
import shlex
import tempfile
from pathlib import Path
from typing import Any

import msgspec

from brain._judge.choice import JudgeConfig
from brain._judge.errors import BadReplyError, NoCreditError, UnavailableError, says_no_credit
from brain._senses.process import Exit, execute

# No hooks, and as few tools as each allows: evidence can read like an order.
_CLAUDE = "claude -p --output-format json --tools '' --no-session-persistence --safe-mode"
_CODEX = "codex exec --ephemeral --skip-git-repo-check -s read-only --disable hooks"


class _ClaudeResult(msgspec.Struct):
    is_error: bool = False
    result: str = ""
    structured_output: dict[str, Any] | None = None


class CommandJudge:
    """A judge that runs a program for each question."""

    def __init__(self, choice: JudgeConfig) -> None:
        self._choice = choice

    def reply(self, prompt: str, schema: dict[str, Any]) -> str:
        # An empty folder keeps a project's instructions and settings away from the judge.
        with tempfile.TemporaryDirectory(prefix="brain-judge-") as folder:
            schema_file = Path(folder, "schema.json")
            schema_file.write_bytes(msgspec.json.encode(schema))
            done = self._run(self._words(schema_file), prompt, schema_file)
        if self._choice.preset == "claude":
            return _claude_reply(done)
        if done.status:
            # Codex echoes the prompt, whose evidence may itself speak of credit.
            raise _failure(done, (done.output + "\n" + done.errors).replace(prompt, ""))
        return done.output

    def _words(self, schema_file: Path) -> list[str]:
        model = ["--model", self._choice.model] if self._choice.model else []
        match self._choice.preset:
            case "claude":
                return [
                    *shlex.split(_CLAUDE),
                    *model,
                    "--json-schema",
                    schema_file.read_text(encoding="utf-8"),
                ]
            case "codex":
                return [*shlex.split(_CODEX), *model, "--output-schema", str(schema_file), "-"]
        return [os.path.expanduser(word) for word in self._choice.words]

    def _run(self, words: list[str], prompt: str, schema_file: Path) -> Exit:
        env = os.environ | {"BRAIN_CHILD": "1", "BRAIN_SCHEMA": str(schema_file)}
        try:
            done = execute(words, prompt, schema_file.parent, env, self._choice.timeout)
        except OSError as error:
            raise UnavailableError(f"cannot start {words[0]}: {error.strerror}") from None
        if done.status is None:
            raise UnavailableError(f"no reply within {self._choice.timeout:g} seconds")
        return done


def _claude_reply(done: Exit) -> str:
    try:
        result = msgspec.json.decode(done.output, type=_ClaudeResult)
    except msgspec.DecodeError:
        raise _failure(done, done.output + "\n" + done.errors) from None
    if result.is_error or done.status:
        raise _failure(done, result.result)
    if result.structured_output is not None:
        return msgspec.json.encode(result.structured_output).decode()
    if not result.result.strip():
        raise BadReplyError("the reply was empty")
    return result.result


def _failure(done: Exit, said: str) -> UnavailableError:
    last_line = said.strip().rpartition("\n")[2]
    if says_no_credit(said):
        return NoCreditError(f"no credit: {last_line}")
    return UnavailableError(f"exit status {done.status}: {last_line or 'no message'}")
