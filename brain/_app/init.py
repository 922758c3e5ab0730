"""Making a brain, or adopting one. Safe to repeat: only what is missing is added."""

import os
import re
import shlex
import shutil
from collections.abc import Iterable
from importlib.resources import files as package_files
from pathlib import Path

from brain._app.history import commits
from brain._app.plugins import open_brain
from brain._core import settings
from brain._core.brain import Clock, OpenBrain, recovering
from brain._features.pathways.changes import lift_to_floors
from brain._senses import adoption, consent, files, find, projects
from brain._senses.errors import InputError, warn
from brain._store import git, lock, log
from brain._store.approval import speaks_for_user

_IGNORED = ("/BRAIN.md", "/local/", "*.tmp", "__pycache__/")
_INIT_SECONDS = 10


def create(path: Path, clock: Clock | None, *, in_project: bool) -> OpenBrain:
    """Create or adopt the brain at `path`, with its starter files and git setup, and open it."""
    root = _place(path.expanduser().absolute())
    _move_in(root, in_project)
    files.refuse_links(root, (log.FOLDER, ".gitignore", ".gitattributes"))
    if not any(root.glob(f"{log.FOLDER}/*")) and not (root / "weights" / "pathways.json").exists():
        # These two come first: they make it a brain with a repository, whose rest a second run can add.
        (root / log.FOLDER).mkdir(parents=True, exist_ok=True)
        if git.available() and not in_project and not os.path.lexists(root / ".git"):
            (root / ".git").mkdir()
        _copy_starter(root, ".json")  # In an existing brain, a missing state file is rebuilt from the log.
    brain = open_brain(root, clock)
    if git.is_repository(root):
        _set_up_repository(root)
    with recovering(brain):
        brain.store.index()
    _copy_starter(root, ".md", ".py")
    _add_lines(root / ".gitignore", _IGNORED)
    if not (root / settings.FILE).exists():
        files.replace(
            root / settings.FILE, settings.template(settings.settings_classes(brain.plugins())).encode()
        )
    lift_to_floors(brain)
    if speaks_for_user(brain.store.actor):  # An unattended agent must not adopt a stranger's brain.
        adoption.adopt(str(root))
    _add_lines(root / ".gitattributes", _attributes(brain))  # Last, since `doctor` goes by it.
    if root.name == find.FOLDER and str(root.parent.resolve()) == find.home():
        warn(
            "A brain in your home folder serves every project below it that has no .brain, and mixes them.\n"
            "For what should hold everywhere, use `brain init --global`."
        )
    if in_project:
        warn(
            "Inside the project's repository, the brain will block branch switches while it has uncommitted "
            "changes, and `git reset --hard` will erase what it has learned since your last commit.\n"
            "To let the project's merges join its files: "
            f"git config merge.plainbrain.driver {shlex.quote(commits.merge_driver())}"
        )
    commits.commit(brain)
    return brain


def provide(cwd: str) -> str | None:
    """The brain for a session in `cwd`, made in the data folder if need be. Some folders get none."""
    if own := find.own_brain(cwd):
        if adoption.is_heard(own) and (project := projects.project_of(own)) and projects.may_be(project):
            projects.register(project)
        return own
    if not projects.may_be(cwd):
        return None
    root = Path(projects.register(find.project_around(cwd)), find.FOLDER)
    if not (root / ".gitattributes").exists():  # `create` writes it last, and finishes what a kill left.
        with lock.held(root, "init.lock", _INIT_SECONDS):
            create(root, None, in_project=False)
    return str(root)


def _move_in(root: Path, in_project: bool) -> None:
    """Move the brain that was kept for a project to `root`, if that is the project's empty `.brain`."""
    kept = Path(find.project_entry(str(root.parent.resolve())), find.FOLDER)
    if root.name != find.FOLDER or not find.is_brain(str(kept)) or any(root.glob("*")):
        return
    consent.copy(str(kept), str(root))
    with open_brain(kept).store.locked():
        if in_project and (kept / ".git").exists():  # The project's git cannot track a repository.
            (kept / ".git").rename(kept.with_name("history.git"))
        try:
            kept.rename(root)
            return
        except OSError:  # Another disk. The copy gets its name only once it is whole.
            draft = root.with_name(f"{root.name}.tmp")
            shutil.copytree(kept, draft, symlinks=True, dirs_exist_ok=True)
            draft.rename(root)
    shutil.rmtree(kept)


def _place(path: Path) -> Path:
    """The folder for a brain at `path`.

    A brain that is already there wins, and a folder with other things in it is taken for the project.
    """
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
            if target.suffix in suffixes and not (target.exists() or files.leads_outside(target, root)):
                files.replace(target, source.read_bytes())


def _attributes(brain: OpenBrain) -> list[str]:
    state_files = sorted(name for collection in brain.collections() for name in collection.files)
    return [
        "* text=auto eol=lf",
        *(f"/{pattern} merge=union" for pattern in commits.APPENDED),
        *(f"/{name} merge=plainbrain" for name in state_files),
        "/reflexes/* merge=plainbrain",
    ]


def _set_up_repository(root: Path) -> None:
    """Put a repository without commits on `main`, and keep the brain out of the project's."""
    if git.try_run(root, "rev-parse", "--verify", "HEAD") is None and not git.is_locked(root):
        # Also in an empty clone, or two machines would never meet.
        git.run(root, "symbolic-ref", "HEAD", "refs/heads/main")
    if found := git.ask_project(root.parent, "rev-parse", "--git-path", "info/exclude", "--show-prefix"):
        exclude, _, prefix = found.partition("\n")
        _add_lines((root.parent / exclude).resolve(), [git_pattern(f"{prefix}{root.name}/")])


def git_pattern(path: str) -> str:
    """The gitignore pattern for exactly this path, given from the top of its repository."""
    return "/" + re.sub(r"[\\*?\[]", r"\\\g<0>", path)


def _add_lines(path: Path, lines: Iterable[str]) -> None:
    present = path.read_bytes().splitlines() if path.exists() else []
    if missing := [line for line in map(str.encode, lines) if line not in present]:
        files.append_lines(path, b"".join(line + b"\n" for line in missing))
