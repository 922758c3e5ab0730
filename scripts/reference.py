"""Write the reference pages and the plugin's skill from the code: python scripts/reference.py"""

import inspect
import re
from collections.abc import Iterator
from pathlib import Path

import click

from brain import Brain, Machine
from brain._app.plugins import plugins
from brain._core.settings import described, settings_classes
from brain._senses.hosts import installer
from cortex._main import commands, listed

DOCS = Path(__file__).parent.parent / "docs"
SKILL = DOCS.parent / "plugins/plainbrain/skills/plainbrain/SKILL.md"
MARK = "<!-- The rest is written by scripts/reference.py. -->"
COMMON_FLAGS = {"json", "brain", "personal", "help"}


def pages() -> dict[Path, str]:
    """Each page keeps its own introduction, down to the mark."""
    bodies = {"commands.md": _commands(), "settings.md": _settings(), "api.md": _api()}
    return {SKILL: installer.skill("brain")} | {
        DOCS / name: "\n".join([(DOCS / name).read_text("utf-8").partition(MARK)[0] + MARK, *body]) + "\n"
        for name, body in bodies.items()
    }


def _commands() -> Iterator[str]:
    root = click.Context(commands, info_name="brain")
    for heading, names in listed(everything=True).items():
        yield f"\n## {heading}\n"
        for name in names:
            command = commands.get_command(root, name)
            assert command, name
            yield from _command(click.Context(command, root, name))


def _command(ctx: click.Context, indent: str = "") -> Iterator[str]:
    """One line with the command's arguments, flags and purpose, and below it one for each subcommand."""
    command = ctx.command
    members = command.commands if isinstance(command, click.Group) else {}
    usage = [piece for piece in command.collect_usage_pieces(ctx) if piece != "[OPTIONS]" and not members]
    flags = [
        f"[{'|'.join([max(each.opts, key=len), *each.secondary_opts])}]"
        for each in command.params
        if isinstance(each, click.Option) and each.name not in COMMON_FLAGS and not each.hidden
    ]
    yield f"{indent}- `{' '.join([str(ctx.info_name), *usage, *flags])}`: {command.get_short_help_str(200)}"
    for name, member in members.items():
        yield from _command(click.Context(member, ctx, name), "  ")


def _settings() -> Iterator[str]:
    for kind in settings_classes(plugins()):
        yield f"\n## {kind.section}\n"
        yield from (f"- `{name}: {default}` {text}" for name, default, text in described(kind))


def _api() -> Iterator[str]:
    spaces = {f"brain.{name}": getattr(Brain, name) for name in Brain.__annotations__}
    for prefix, kind in ({"brain": Brain} | spaces | {"Machine()": Machine}).items():
        yield f"\n## `{prefix}`\n"
        for name in vars(kind):
            if not name.startswith("_") and inspect.isroutine(method := getattr(kind, name)):
                owner = "Brain" if inspect.ismethod(method) else prefix
                summary = " ".join((inspect.getdoc(method) or "").partition("\n\n")[0].split())
                yield f"- `{owner}.{name}{_signature(method)}`" + (f": {summary}" if summary else "")


def _signature(method: object) -> str:
    """Names and defaults. Types would differ between Python versions, and an editor shows them anyway."""
    assert callable(method)
    parameters = [each for each in inspect.signature(method).parameters.values() if each.name != "self"]
    text = str(inspect.Signature([each.replace(annotation=each.empty) for each in parameters]))
    return re.sub(r"<function .*? at 0x\w+>", "…", text)


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
