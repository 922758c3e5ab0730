"""From an installation to a first briefing in a new project, on the real hosts. It needs a package index."""

import subprocess
import sys
from pathlib import Path

import pytest
from conftest import git
from real_hosts import WITH_HOOKS, ClaudeCode, OpenCode
from scripted_model import ScriptedModel
from test_setup import repository

pytestmark = pytest.mark.live

ROOT = Path(__file__).parents[2]
LESSON = "`pyton` is not installed here"


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module", params=["wheel", "git"])
def program(request, tmp_path_factory):
    """`brain`, installed from the last commit into an environment of its own."""
    folder = tmp_path_factory.mktemp(request.param)
    run(sys.executable, "-m", "venv", folder)
    source = f"git+{ROOT.as_uri()}@{git(ROOT, 'rev-parse', 'HEAD').strip()}"
    if request.param == "wheel":
        run(folder / "bin/pip", "wheel", "--no-deps", "--wheel-dir", folder, source)
        [source] = folder.glob("*.whl")
    run(folder / "bin/pip", "install", "--no-compile", source)
    return folder / "bin/brain"


@pytest.mark.parametrize("kind", WITH_HOOKS)
def test_a_new_projects_first_briefing_has_the_machines_lessons(kind, program, home):
    with ScriptedModel() as model:
        host = kind(home, repository(home / "new"), model)
        for name, mistake in (("shop", "pyton acme.py"), ("blog", "ls --colour=never")):
            earlier = (ClaudeCode if kind is OpenCode else kind)(home, repository(home / name), model)
            earlier.run("Run it", earlier.shell(mistake), earlier.shell("true"))
        assert "in 2 projects" in run(program, "setup", "--yes", cwd=home, env=host.env)

        first = host.run("Hello")[0]
        assert first.count(LESSON) == 1
        assert "s memory. Use when" in first or "plainbrain/SKILL.md" in first
        assert "acme" not in first
        assert [path.name for path in host.project.iterdir()] == [".git"]

        for words in (["init"], ["install", host.name]):
            run(program, *words, cwd=host.project, env=host.env)
        requests = host.run("Again")
        assert requests[0].count(LESSON) == 1
        assert "no hook errors" in run(program, "doctor", cwd=host.project, env=host.env)
