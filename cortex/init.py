"""`brain init`."""

import os
from pathlib import Path

import click

from brain import Brain
from brain._senses import adoption, find, projects
from cortex._command import Result, command, named_brain, shared

ADVICE = """
Learn from this project's past sessions:  brain import && brain tick
Wire it into your agent:                  brain install claude-code
For an assistant, start with five to ten pathways, from behaviour that you have really seen:
  brain record habit:read-first true 'Read the config before changing it'"""
PERSONAL = """
Its guidelines and habits open every project's briefing:  brain guidelines add --global TEXT"""
HEARD = """
It came with the repository. Hooks now pass its instructions to your agent. Read them:  brain context"""
ADOPTED = """
Stop brainmd's scripts now, or two engines will rewrite one file. In their place: brain heartbeat
See what it holds:  brain status"""


@command("init", example="brain init", opens=False)
@click.argument("path", required=False, type=click.Path(file_okay=False, path_type=Path))
@click.option("--in-project", is_flag=True, help="Track it in the project's git repository, not in its own.")
def main(path: Path | None, in_project: bool) -> Result:
    """Create a brain, or adopt the one that is here.

    PATH is a project, which gets a .brain folder, or a new folder that becomes the brain. Safe to repeat.
    A brain that `brain setup` kept for the project moves in, with its history.
    No hook hears a brain that came inside a repository until this command has adopted it.
    """
    if path and path.is_dir() and path.name != find.FOLDER and not find.is_brain(str(path)):
        path /= find.FOLDER
    place = Path(path or named_brain() or os.environ.get("BRAIN_ROOT") or _default_place()).absolute()
    existed, kept = find.brain_to_adopt(str(place)), find.kept_brain(str(place.parent))
    is_foreign = existed and not Path(existed, ".gitattributes").exists()
    was_unheard = existed and not adoption.is_heard(existed)
    brain = Brain.init(place, in_project=in_project)
    said = f"Using the brain at {brain.path}" if existed else f"Created a brain at {brain.path}"
    if moved := bool(kept and not os.path.exists(kept)):
        said = f"Moved this project's brain to {brain.path}, with its history."
    elif was_unheard:
        said = f"Adopted the brain at {brain.path}{HEARD}"
        said += ADOPTED if is_foreign and brain.path.name == find.BRAINMD_FOLDER else ""
    elif is_foreign:
        said = f"Adopted the brain at {brain.path}{ADOPTED}"
    elif shared("personal"):
        said += PERSONAL
    elif not (brain.pathways.list() or projects.is_set_up()):
        said += "\n" + ADVICE
    return Result({"path": brain.path, "created": not (existed or moved)}, said)


def _default_place() -> Path:
    """Here, unless the repository has a brain in its main worktree, or one that is waiting to move in."""
    here = os.getcwd()
    main, own = find.repository_around(here), find.own_brain(here)
    if own and main and main != find.worktree_around(os.path.realpath(here)):
        return Path(own)  # Removing this worktree would take a brain of its own with it.
    top = find.kept_brain(here) and not own and main
    return Path(top if top and os.path.exists(os.path.join(top, ".git")) else here, find.FOLDER)


if __name__ == "__main__":
    main()
