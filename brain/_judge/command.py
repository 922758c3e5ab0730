"""A judge that is a program: it gets the prompt on stdin and prints its answer."""

import os
import signal
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from brain._judge.choice import Choice
from brain._judge.trouble import BadReplyError, NoCreditError, UnavailableError, says_no_credit

# No hooks, and as few tools as each allows: evidence can read like an order.
_CLAUDE = [
    "claude",
    "-p",
    "--output-format",
    "json",
    "--tools",
    "",
    "--no-session-persistence",
    "--safe-mode",
]
_CODEX = ["codex", "exec", "--ephemeral", "--skip-git-repo-check", "-s", "read-only", "--disable", "hooks"]


class _ClaudeResult(msgspec.Struct):
    is_error: bool = False
    result: str = ""
    structured_output: dict[str, Any] | None = None


class CommandJudge:
    def __init__(self, choice: Choice) -> None:
        self._choice = choice

    def reply(self, prompt: str, schema: dict[str, Any]) -> str:
        # An empty folder keeps a project's instructions and settings away from the judge.
        with tempfile.TemporaryDirectory(prefix="brain-judge-") as folder:
            schema_file = Path(folder, "schema.json")
            schema_file.write_bytes(msgspec.json.encode(schema))
            done = self._run(self._words(schema_file), prompt, schema_file)
        if self._choice.preset == "claude":
            return _claude_reply(done)
        if done.returncode:
            # Codex echoes the prompt, whose evidence may itself speak of credit.
            raise _failure(done, (done.stdout + "\n" + done.stderr).replace(prompt, ""))
        return done.stdout

    def _words(self, schema_file: Path) -> list[str]:
        model = ["--model", self._choice.model] if self._choice.model else []
        match self._choice.preset:
            case "claude":
                return [*_CLAUDE, *model, "--json-schema", schema_file.read_text(encoding="utf-8")]
            case "codex":
                return [*_CODEX, *model, "--output-schema", str(schema_file), "-"]
        return [os.path.expanduser(word) for word in self._choice.words]

    def _run(self, words: list[str], prompt: str, schema_file: Path) -> subprocess.CompletedProcess[str]:
        try:
            process = subprocess.Popen(
                words,
                cwd=schema_file.parent,
                env=os.environ | {"BRAIN_CHILD": "1", "BRAIN_SCHEMA": str(schema_file)},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                encoding="utf-8",
                errors="replace",
                start_new_session=True,
            )
        except OSError as error:
            raise UnavailableError(f"cannot start {words[0]}: {error.strerror}") from None
        with process:
            try:
                output, errors = process.communicate(prompt, timeout=self._choice.timeout)
            except subprocess.TimeoutExpired:
                raise UnavailableError(f"no reply within {self._choice.timeout:g} seconds") from None
            finally:
                _end(process)
        return subprocess.CompletedProcess(words, process.returncode, output, errors)


def _end(process: subprocess.Popen[str]) -> None:
    """End the judge and whatever it started."""
    with suppress(OSError):
        if os.name == "posix":
            os.killpg(process.pid, signal.SIGKILL)
        process.kill()


def _claude_reply(done: subprocess.CompletedProcess[str]) -> str:
    try:
        result = msgspec.json.decode(done.stdout, type=_ClaudeResult)
    except msgspec.DecodeError:
        raise _failure(done, done.stdout + "\n" + done.stderr) from None
    if result.is_error or done.returncode:
        raise _failure(done, result.result)
    if result.structured_output is not None:
        return msgspec.json.encode(result.structured_output).decode()
    if not result.result.strip():
        raise BadReplyError("the reply was empty")
    return result.result


def _failure(done: subprocess.CompletedProcess[str], said: str) -> UnavailableError:
    last_line = said.strip().rpartition("\n")[2]
    if says_no_credit(said):
        return NoCreditError(f"no credit: {last_line}")
    return UnavailableError(f"exit status {done.returncode}: {last_line or 'no message'}")
