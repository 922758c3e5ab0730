"""One failed call: is it a mistake, and which part of the command is to blame?"""

import subprocess
import sys
from datetime import UTC, datetime

import pytest

from brain._features.lessons.calls import Call
from brain._store.event import Event


def cause(command, output, ok=False, cwd="/p/web"):
    now = datetime(2026, 3, 2, tzinfo=UTC)
    return Call(Event("e", now, "command", cwd=cwd, command=command, ok=ok, output=output)).cause


@pytest.mark.parametrize(
    ("command", "output", "trigger"),
    [
        ("make && python x.py", "zsh: command not found: python", "python"),
        ("timeout 9 make", "sh: 1: timeout: not found", "timeout"),
        ("grep x f", "grep : The term 'grep' is not recognized as the name of a cmdlet", "any unix tool"),
        ("ls", "'ls' is not recognized as an internal or external command,", "ls"),
        ("uv run ruff check", "error: Failed to spawn: `ruff`", "uv run mentioning ruff"),
        ("npm test", "> app@1 test\n> jest\n\nsh: 1: jest: not found", "npm test"),
        ("ls -l | sort -hV", "sort: invalid option -- 'V'", "sort -V"),
        ("git -C a log --nope=1", "fatal: unrecognized argument: --nope=1", "git log --nope"),
        (
            "cargo test --nocapture",
            "error: unexpected argument '--nocapture' found",
            "cargo test --nocapture",
        ),
        ("python -m pytest --cov=a", "pytest: error: unrecognized arguments: --cov=a", "pytest --cov"),
        ("./gradlew test --fast", "Unknown command-line option '--fast'.", "gradlew test --fast"),
        ("rspec --bail", "invalid option: --bail", "rspec --bail"),
        ("rm -rf x", "A parameter cannot be found that matches parameter name 'rf'.", "rm -rf"),
        ("docker compose up", "docker: 'compose' is not a docker command.", "docker compose"),
        ("cargo nextest run", "error: no such command: `nextest`", "cargo nextest"),
        ("npm run lint", 'npm error Missing script: "lint"', "npm run lint"),
        ("make check", "make: *** No rule to make target 'check'.  Stop.", "make check"),
        ("cargo test -p cor", "error: package ID specification `cor` did not match any", "cargo test -p cor"),
        (
            "mvn test",
            "requires a project but there is no POM in this directory",
            "mvn in /p/web",
        ),
        ("grep -r x --include=*.c .", "zsh: no matches found: --include=*.c", "any unquoted pattern"),
        ("cd C:\\work\\app", "bash: cd: C:workapp: No such file or directory", "any unquoted backslash"),
        ("ls; echo ====", "zsh:1: === not found", "any equals word"),
        ("for path in a; do wc $path; done", "zsh: command not found: wc", "any reserved variable"),
        ("cd a && make", "The token '&&' is not a valid statement separator", "any and chain"),
        ("sed -i s/a/b/ f", 'sed: 1: "f": invalid command code f', "sed with no suffix"),
        ("sed -i '' s/a/b/ f", "sed: can't read s/a/b/: No such file or directory", "sed with empty suffix"),
        ("cat web/a.js", "cat: web/a.js: No such file or directory", "any doubled path"),
        ("./run.sh", "bash: ./run.sh: Permission denied", "run.sh"),
        (
            "python3 - <<E\nimport toml\nE",
            "ModuleNotFoundError: No module named 'toml'",
            "python3 mentioning toml with no environment",
        ),
        ("pip install x", "error: externally-managed-environment", "pip install"),
        ("git push origin main", "PreToolUse:Bash hook error: never push to main", "git push"),
    ],
)
def test_unmistakable_misuse_and_the_part_to_blame(command, output, trigger):
    found = cause(command, output)
    assert (found.sure, str(found.candidates[0])) == (True, trigger)


@pytest.mark.parametrize(
    ("command", "trigger"),
    [
        ("no-such-program --now", "no-such-program"),
        ("no-such-program 2>&1 | tail -1", "no-such-program"),
        ("git status --staged", "git status --staged"),
        ("git stauts || true", "git stauts"),
        ("ls --frobnicate", "ls --frobnicate"),
        (f"{sys.executable} -m json.tool --pretty", "json.tool --pretty"),
    ],
)
def test_real_programs(command, trigger, project):
    subprocess.run(["git", "init", "-q"], check=True)
    ran = subprocess.run(["sh", "-c", command], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    assert str(cause(command, ran.stdout, ok=ran.returncode == 0).candidates[0]) == trigger


@pytest.mark.parametrize(
    ("command", "output", "ok"),
    [
        ("pytest -k cli --x", "E  unknown option --x\n=== short test summary info ===", False),
        ("cargo test", "sh: foo: command not found\ntest result: FAILED. 1 failed", False),
        ("git merge topic", "error: CONFLICT (content): Merge conflict in a.py", False),
        ("git fetch", "fatal: Could not resolve host: example.com", False),
        ("grep needle a.txt", "", False),
        ("cat build.log", "bash: cargo: command not found", True),
        ("cat build.log | tail", "bash: cargo: command not found", True),
        ("grep -rn tar . | head", "./notes.md:3:bash: tar: command not found", True),
        ("echo 'make: command not found'; make; ls", "make: command not found", True),
        ("make deploy", "The user doesn't want to proceed with this tool use.", False),
        ("python x.py", 'plainbrain lesson a: `python` fails: "python: command not found".', False),
    ],
)
def test_feedback_and_quoted_errors_have_no_cause(command, output, ok):
    assert cause(command, output, ok) is None


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("cat notes.md", "cat: notes.md: No such file or directory"),
        ("deno --version", "bash: deno: command not found"),
        ("target/debug/app --bogus", "error: unexpected argument '--bogus' found"),
        ("echo (a", "bash: syntax error near unexpected token `a'"),
    ],
)
def test_slips_and_probes_are_doubtful(command, output):
    assert not cause(command, output).sure


def test_one_cause_however_it_is_worded():
    wordings = [
        "cat: illegal option -- A",
        "error: unexpected argument '-A' found",
        "cat: invalid option -- 'A'",
    ]
    assert len({cause("cat -An f", each).id for each in wordings}) == 1
