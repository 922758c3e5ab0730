"""Making a brain, or adopting one. Safe to repeat: only what is missing is added."""

import re
from collections.abc import Iterable
from importlib.resources import files as package_files
from pathlib import Path

from brain._concepts import pathways
from brain._flows.history import committing
from brain._flows.opening import open_mind, recovering
from brain._senses import files, find
from brain._senses.errors import InputError, warn
from brain._store import git, settings
from brain._store.mind import Clock, Mind

_IGNORED = ("/BRAIN.md", "/local/", "*.tmp", "__pycache__/")


def create(path: Path, clock: Clock | None, *, in_project: bool) -> Mind:
    root = _place(path.expanduser().absolute())
    is_new = not find.is_brain(str(root))
    if is_new:
        _copy_starter(root, ".json")  # In an existing brain, a missing state file is rebuilt from the log.
    mind = open_mind(root, clock)
    with recovering(mind):
        mind.store.index()
    _copy_starter(root, ".md", ".py")
    _add_lines(root / ".gitignore", _IGNORED)
    _add_lines(root / ".gitattributes", _attributes(mind))
    if not (root / settings.FILE).exists():
        files.replace(root / settings.FILE, settings.template(settings.kinds_of(mind.offers())).encode())
    pathways.lift_to_floors(mind)
    if in_project:
        warn(
            "Inside the project's repository, the brain will block branch switches while it has uncommitted "
            "changes, and `git reset --hard` will erase what it has learned since your last commit."
        )
    if git.available():
        if is_new and not in_project:
            _start_repository(root)
        _set_up_git(root)
        committing.commit(mind)
    return mind


def _place(path: Path) -> Path:
    """A brain that is already there wins, and a folder with other things in it is taken for the project."""
    if path.exists() and not path.is_dir():
        raise InputError(f"{path} is a file. A brain needs a folder.")
    if existing := find.brain_to_adopt(str(path)):
        return Path(existing)
    is_project = path.name != find.FOLDER and path.is_dir() and any(path.iterdir())
    return path / find.FOLDER if is_project else path


def _copy_starter(root: Path, *suffixes: str) -> None:
    for folder in package_files("_brain_starter").iterdir():
        for source in folder.iterdir():
            target = root / folder.name / source.name
            if target.suffix in suffixes and not target.exists():
                files.replace(target, source.read_bytes())


def _attributes(mind: Mind) -> list[str]:
    state_files = sorted(name for collection in mind.collections() for name in collection.files)
    appended = ("mutations/*.jsonl", "memory/episodes/*.jsonl")
    return [
        "* text=auto eol=lf",
        *(f"/{pattern} merge=union" for pattern in appended),
        *(f"/{name} merge=plainbrain" for name in state_files),
        "/reflexes/* merge=plainbrain",
    ]


def _start_repository(root: Path) -> None:
    """Every brain begins on `main`, also in an empty clone, or two machines would never meet."""
    if not (root / ".git").exists():
        git.run(root, "init", "--quiet", "--template=")
    if git.ask(root, "rev-parse", "--verify", "HEAD") is None:
        git.run(root, "symbolic-ref", "HEAD", "refs/heads/main")


def _set_up_git(root: Path) -> None:
    if git.ask(root, "rev-parse", "--git-dir") is None:
        return
    committing.install_merge_driver(root)
    if git.is_repository(root) and (place := git.ask(root.parent, "rev-parse", "--show-prefix")) is not None:
        exclude = root.parent / git.run(root.parent, "rev-parse", "--git-path", "info/exclude").strip()
        _add_lines(exclude, [git_pattern(f"{place}{root.name}/")])


def git_pattern(path: str) -> str:
    """What makes git ignore exactly this path, given from the top of its repository."""
    return "/" + re.sub(r"[\\*?\[]", r"\\\g<0>", path)


def _add_lines(path: Path, lines: Iterable[str]) -> None:
    present = path.read_bytes().splitlines() if path.exists() else []
    if missing := [line for line in map(str.encode, lines) if line not in present]:
        files.append_lines(path, b"".join(line + b"\n" for line in missing))
