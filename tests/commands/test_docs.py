"""The manual says what the product does."""

import doctest
import re
import runpy
import subprocess
from pathlib import Path

import click

from cortex._main import commands

ROOT = Path(__file__).parents[2]
README = (ROOT / "README.md").read_text(encoding="utf-8")


def blocks(text, language):
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def shell(script):
    return subprocess.run(
        ["sh", "-ec", script], capture_output=True, encoding="utf-8", stdin=subprocess.DEVNULL
    )


def test_the_readmes_examples(project, home, clock):
    (home / ".claude").mkdir()
    _, setup = blocks(README, "sh")[1].splitlines()
    wiring = shell(setup.partition("#")[0] + "--yes && brain init")
    assert wiring.returncode == 0, wiring.stderr
    assert "brain-hook" in (home / ".claude/settings.json").read_text()
    for example in blocks(README, "console")[0].split("$ ")[1:]:
        command, _, expected = example.partition("\n")
        said = shell(command)
        assert doctest.OutputChecker().check_output(expected, said.stdout, doctest.ELLIPSIS), said
        clock.advance(minutes=1)


def test_the_api_example(project):
    exec(blocks((ROOT / "docs/api.md").read_text(encoding="utf-8"), "python")[0], {})
    assert (project / ".brain/weights/lessons.json").exists()


def test_the_reference_is_current():
    for path, text in runpy.run_path(str(ROOT / "scripts/reference.py"))["pages"]().items():
        assert path.read_text(encoding="utf-8") == text, "Run scripts/reference.py"


def test_every_command_is_listed_and_has_help_with_an_example():
    ctx = click.Context(commands)
    assert sorted(commands.list_commands(ctx)) == sorted(path.stem for path in ROOT.glob("cortex/[a-z]*.py"))
    for name in commands.list_commands(ctx):
        command = commands.get_command(ctx, name)
        for each in (command, *getattr(command, "commands", {}).values()):
            assert each.help, name
            assert "brain " in each.epilog, name


def test_shell_completion(monkeypatch):
    monkeypatch.setenv("_BRAIN_COMPLETE", "bash_complete")
    assert shell("COMP_WORDS='brain loops op' COMP_CWORD=2 brain").stdout == "plain,open\n"


def test_links_lead_somewhere():
    for page in (*ROOT.glob("*.md"), *ROOT.glob("[a-z]*/*.md")):
        for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
