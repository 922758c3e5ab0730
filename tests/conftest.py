"""Every test gets a scratch home, a clean environment and a clock that it moves itself."""

import json
import os
import shutil
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from brain import Brain
from cortex._main import commands

BIN = Path(sys.executable).parent
START = datetime(2026, 3, 2, 9, tzinfo=UTC)

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch, request):
    folder = tmp_path_factory.mktemp("home")
    if not request.node.get_closest_marker("live"):  # Those build a clean environment for what they start.
        for name in os.environ.keys() - {"PATH", "TMPDIR", "PYTEST_CURRENT_TEST"}:
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("PATH", f"{BIN}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("TZ", "UTC")
    return folder


class Clock:
    """Sets BRAIN_NOW, so that the library and the processes it starts agree on the time."""

    def __init__(self, monkeypatch):
        self._monkeypatch = monkeypatch
        self.set(START)

    def __call__(self):
        return self.now

    def set(self, now):
        self.now = now
        self._monkeypatch.setenv("BRAIN_NOW", now.isoformat())

    def advance(self, **span):
        self.set(self.now + timedelta(**span))


@pytest.fixture
def clock(home, monkeypatch):
    return Clock(monkeypatch)


@pytest.fixture
def project(tmp_path, monkeypatch):
    """An empty folder, which is also the working directory."""
    folder = tmp_path / "project"
    folder.mkdir()
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def brain(project, clock, home, tmp_path_factory):
    """A new brain. In an empty project it is a copy of the first, since making one runs git many times."""
    path, first = project / ".brain", tmp_path_factory.getbasetemp() / "first-brain"
    if any(project.iterdir()) or any(home.iterdir()) or clock.now != START:
        return Brain.init(path)
    if not first.exists():
        Brain.init(first)
    shutil.copytree(first, path, ignore=shutil.ignore_patterns("local"))
    (path / "local").mkdir(mode=0o700)
    return Brain.open(path)


class Cli:
    """`cli("status")` runs a command in this process, and `cli.process("status")` in one of its own."""

    def __call__(self, *arguments, status=0, input=None):
        result = CliRunner().invoke(
            commands, [str(each) for each in arguments], input=input, catch_exceptions=False
        )
        assert result.exit_code in (status if isinstance(status, tuple) else [status]), result.output
        return result

    def json(self, *arguments, **options):
        return json.loads(self("--json", *arguments, **options).stdout)

    def process(self, *arguments, status=0, **options):
        command = [BIN / "brain", *map(str, arguments)]
        result = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
        assert result.returncode == status, result.stdout + result.stderr
        return result


@pytest.fixture
def cli(project, clock):
    return Cli()


def git(folder, *arguments, check=True):
    """Git as a person runs it."""
    command = ["git", "-c", "user.name=Tester", "-c", "user.email=tester@example.com", *map(str, arguments)]
    result = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")
    assert result.returncode == 0 or not check, result.stdout + result.stderr
    return result.stdout


def tracked(brain):
    """The content of every file that git would track."""
    skipped = {"local", ".git", "BRAIN.md"}
    paths = (path.relative_to(brain.path) for path in brain.path.rglob("*") if path.is_file())
    return {str(path): (brain.path / path).read_bytes() for path in paths if path.parts[0] not in skipped}
