"""Sweeps over every command, so that a new one is held to the same rules without a test of its own."""

import json
import re

import click
import pytest

from cortex._main import commands

pytestmark = pytest.mark.filterwarnings("ignore::brain.BrainWarning")

# These start programs, or write outside the brain.
LEFT_OUT = {"demo", "init", "install", "uninstall", "exec", "mcp", "run", "reflex", "report", "sync"}
USUAL = {"outcome": "true", "weight": "0.5"}


def leaves(command, path=()):
    if not isinstance(command, click.Group):
        yield path, command
        return
    context = click.Context(command)
    for name in sorted(set(command.list_commands(context)) - LEFT_OUT):
        yield from leaves(command.get_command(context, name), (*path, name))


def usual(argument):
    if isinstance(argument.type, click.Choice):
        return argument.type.choices[0]
    return USUAL.get(argument.name, "technical.a")


def calls(value):
    """Every command, with `value` in each of its arguments and options in turn."""
    for path, command in leaves(commands):
        arguments = [each for each in command.params if isinstance(each, click.Argument)]
        for chosen in arguments:
            yield [*path, *(value if each is chosen else usual(each) for each in arguments)]
        for option in command.params:
            if isinstance(option, click.Option) and not option.is_flag and "--brain" not in option.opts:
                yield [*path, *map(usual, arguments), option.opts[-1], value]


@pytest.fixture
def root(project):
    (project / ".brain/mutations").mkdir(parents=True)  # Without git, which is slow and plays no part.
    return project / ".brain"


@pytest.mark.parametrize("value", ["", "nan", "9" * 30, "0001-01-01"])
def test_an_odd_argument_gets_json_or_a_message(cli, root, value):
    for call in calls(value):
        result = cli("--json", *call, status=(0, 1, 2, 3), input="")
        assert "Unexpected" not in result.stderr, call
        if result.exit_code < 2:
            json.loads(result.stdout)
        else:
            assert result.stderr.strip(), call
    cli("tick")
    cli("verify")


def test_a_secret_in_any_argument_stays_off_the_disk(cli, root):
    body = "Ab3dE6gH9k" * 3 + "Zq7xW2"
    for call in calls(f"technical.ghp_{body}"):
        cli(*call, status=(0, 1, 2, 3), input="")
    cli("tick")
    cli("context")
    written = {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}
    assert b"technical.[masked]" in written[root / "operations/board.json"]
    assert [path for path, data in written.items() if re.search(body.encode(), data, re.IGNORECASE)] == []
