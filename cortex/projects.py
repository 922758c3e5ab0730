"""`brain projects`."""

import click

from brain import Machine
from brain._senses import clock, find
from brain._senses.secrets.mask import mask
from brain._senses.text import ago
from cortex._command import Result
from cortex._group import group
from cortex._show import bold, columns, dim, nothing

UNUSED = {
    "shadowed": "not in use: the project has its own",
    "excluded": "not in use: excluded",
    "gone": "not in use: the folder is gone",
}


@group("projects")
def main() -> None:
    """List this machine's projects, and exclude folders."""


@main.command("list", example="brain projects", opens=False)
def list_() -> Result:
    """List each project with its latest session and its brain."""
    found = Machine().projects()
    lines = columns(
        (
            bold(mask(each.path)),
            UNUSED.get(each.state)
            or (ago(each.last_active, clock.now()) if each.last_active else "no new session"),
            dim(mask(each.brain)),
        )
        for each in found
    )
    lines = lines or [nothing("projects", "`brain setup` finds them.")]
    return Result(found, lines + [f"Excluded: {mask(folder)}" for folder in find.excluded()])


@main.command("exclude", example="brain projects exclude ~/clients", opens=False)
@click.argument("folder", default=".")
def exclude(folder: str) -> Result:
    """Keep no brain for a folder, or for any below it.

    One that was kept already is no longer used, and is not deleted. A project's own brain still works.
    """
    path = Machine().exclude(folder)
    return Result({"path": path, "excluded": True}, f"Excluded {mask(path)} and the folders below it.")


@main.command("include", example="brain projects include ~/clients", opens=False)
@click.argument("folder", default=".")
def include(folder: str) -> Result:
    """Take back an exclusion."""
    path = Machine().include(folder)
    return Result({"path": path, "excluded": False}, f"{mask(path)} is not excluded.")


if __name__ == "__main__":
    main()
