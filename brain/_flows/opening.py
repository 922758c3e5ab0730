"""Finding a brain and opening it with every concept and flow."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from pathlib import Path

from brain._senses import clock as system_clock
from brain._senses import files, find
from brain._senses.errors import BrainError
from brain._store import database
from brain._store.mind import Clock, Mind
from brain._store.offer import Offer, Step


def open_mind(path: str | os.PathLike[str] | None = None, clock: Clock | None = None) -> Mind:
    root = find.find_brain(os.getcwd()) if path is None else find.brain_at(os.fspath(path))
    if root is None:
        raise _missing(path or os.environ.get("BRAIN_ROOT"))
    files.refuse_links(root)
    return Mind(Path(root), clock or system_clock.now, offers)


def _missing(named: str | os.PathLike[str] | None) -> BrainError:
    if not named:
        return BrainError(
            "There is no brain here or above. Create one with `brain init`, or name one with --brain."
        )
    flag = "--global" if str(named) == find.personal_brain() else named
    return BrainError(f"There is no brain at {named}. Create one with `brain init {flag}`.")


def personal_mind(mind: Mind) -> Mind | None:
    """The user's personal brain, if there is one and it is not this one."""
    root = find.personal_brain()
    return open_mind(root, mind.clock) if find.is_brain(root) and not mind.root.samefile(root) else None


def project_of(root: Path) -> Path | None:
    """The folder around the brain, as hosts and git name it. A brain that is kept apart has none."""
    return root.parent.resolve() if root.name in (find.FOLDER, find.BRAINMD_FOLDER) else None


def workplace(root: Path) -> Path:
    """Where the agent works: the brain's project, or for one that is kept apart the working directory."""
    return project_of(root) or Path.cwd()


@contextmanager
def recovering(mind: Mind) -> Iterator[None]:
    """SQLite may find damage in the middle of any call. Its files are caches, so the next call succeeds."""
    try:
        yield
    except Exception as error:
        if not database.is_damage(error):
            raise
        mind.discard_caches()
        raise BrainError(
            "An index in local/ was damaged and will be rebuilt. Nothing is lost: try again."
        ) from error


def steps_of(mind: Mind) -> list[Step]:
    """The steps of a tick, in their order."""
    return sorted((step for offer in mind.offers() for step in offer.steps), key=lambda step: step.stage)


@cache
def offers() -> tuple[Offer, ...]:
    """The `OFFER` of each module in `_concepts/` and in `_flows/offered/`. Other flows load on demand."""
    modules = []
    for package in ("brain._concepts", "brain._flows.offered"):
        folder = import_module(package).__path__[0]
        for name in sorted(entry.removesuffix(".py") for entry in os.listdir(folder) if entry[0].isalpha()):
            has_plugin = os.path.exists(os.path.join(folder, name, "plugin.py"))
            modules.append(import_module(f"{package}.{name}.plugin" if has_plugin else f"{package}.{name}"))
    return tuple(module.OFFER for module in modules if hasattr(module, "OFFER"))
