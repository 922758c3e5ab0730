"""Changing thresholds through the log, and keeping each script's block in step with it."""

import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from brain._core.brain import OpenBrain
from brain._features.reflexes import block, scripts
from brain._features.reflexes.model import TUNINGS, Tuning
from brain._features.reflexes.scripts import Reflex
from brain._senses import files
from brain._senses.errors import BrainError, InputError, warn

NOISY, MISSED = 1, -1
_WORDS = {
    NOISY: r"nois[ey]|spam\w*|annoying|too (?:often|many|sensitive)|false (?:alarm|positive)s?",
    MISSED: r"missed|too (?:quiet|late|rarely)|false negatives?|should have (?:fired|told|notified|warned)",
}
_DENIED = r"(?:\b(?:not|no|never|nothing|without)|n['’]t)(?: \w+){0,2} $"

Blocks = dict[str, dict[str, float]]  # Each reflex's values, as this working copy last saw its script.


def direction(feedback: str) -> int:
    """NOISY, MISSED, or 0 if the words ask for neither or for both."""
    text = " ".join(feedback.lower().replace("-", " ").replace("_", " ").split())

    def asks(words: str) -> bool:
        starts = (found.start() for found in re.finditer(rf"\b(?:{words})\b", text))
        return any(not re.search(_DENIED, text[max(start - 40, 0) : start]) for start in starts)

    return sum(way for way, words in _WORDS.items() if asks(words))


def step(brain: OpenBrain, path: Path, way: int, once: str) -> None:
    """Move each of a reflex's thresholds one step. `way` is NOISY or MISSED."""
    with brain.store.locked():
        reflex = _reconciled(brain, path)
        values = {each.name: each.stepped(way) for each in reflex.thresholds}
        _tune(brain, reflex, values, "too noisy" if way == NOISY else "missed something", once)


def set_value(brain: OpenBrain, path: Path, name: str, value: float) -> None:
    """Set one of a reflex's thresholds. Raises InputError outside its bounds."""
    with brain.store.locked():
        reflex = _reconciled(brain, path)
        threshold = next((each for each in reflex.thresholds if each.name.lower() == name.lower()), None)
        if threshold is None:
            raise InputError(
                f"{reflex.name} has no {name[:80]!r}. It has {', '.join(reflex.values) or 'no block'}."
            )
        if not threshold.low <= value <= threshold.high:
            raise InputError(f"{threshold.name} goes from {threshold.low:g} to {threshold.high:g}.")
        _tune(brain, reflex, reflex.values | {threshold.name: value}, "set by hand", None)


def sync_scripts(brain: OpenBrain) -> None:
    """Patch the blocks that an undo or a merge has left behind, and log those that a person has edited."""
    paths = scripts.paths(brain)
    for tuning in brain.store.items(TUNINGS):
        if tuning.id not in paths:
            continue
        path = paths[tuning.id]
        try:
            _resolve_conflict(brain, path)
            if not _is_in_step(brain, tuning, path):
                with brain.store.locked():
                    _reconciled(brain, path)
        except BrainError as error:
            warn(str(error))


def _resolve_conflict(brain: OpenBrain, path: Path) -> None:
    """Remove a merge conflict from a script's block, keeping our side.

    That side is as the script was last seen, so the log then decides the values.
    """
    with suppress(ValueError):  # Reading the script reports that.
        script = path.read_bytes().decode()
        settled = block.without_conflict(script)
        if settled != script and not brain.dry:
            files.replace(path, settled.encode())


def _is_in_step(brain: OpenBrain, tuning: Tuning, path: Path) -> bool:
    return tuning.values == scripts.read(path).values == _last_seen(brain).get(tuning.id)


def _tune(brain: OpenBrain, reflex: Reflex, values: dict[str, float], why: str, once: str | None) -> None:
    if values == reflex.values:
        return
    # A batch of its own, so that undoing the first tuning has values to go back to.
    with brain.transaction() as tx:
        tx.create(TUNINGS, Tuning(reflex.name, reflex.values), "adopt", "thresholds before any tuning")
        tx.change(TUNINGS, reflex.name, "adopt", "tuned again", set={"state": "active"})
    _note_seen(brain, reflex.name, reflex.values)
    with brain.transaction() as tx:
        reason = f"{why}: {_arrows(reflex.values, values)}"
        guard = ["values"] if once else []  # Feedback gives way to a person.
        tx.change(TUNINGS, reflex.name, "tune", reason, set={"values": values}, guard=guard, once=once)
    _reconciled(brain, reflex.path)


def _reconciled(brain: OpenBrain, path: Path) -> Reflex:
    """Bring a script and the log into agreement, and return the reflex.

    A number that changed in the script since it was last seen is a person's. The rest follow the log.
    """
    reflex = scripts.read(path)
    if (tuning := brain.store.get(TUNINGS, reflex.name)) is None:
        return reflex
    seen = _last_seen(brain).get(reflex.name, {})
    values = {
        name: tuning.values.get(name, value) if value == seen.get(name) else value
        for name, value in reflex.values.items()
    }
    if values != tuning.values:
        with brain.acting_as("user"), brain.transaction() as tx:
            reason = f"edited by hand: {_arrows(tuning.values, values) or 'a threshold was removed'}"
            tx.change(TUNINGS, reflex.name, "edit", reason, set={"values": values})
    if values != reflex.values and not brain.dry:
        files.replace(path, block.patched(path.read_bytes().decode(), values).encode())
    _note_seen(brain, reflex.name, values)
    return scripts.read(path)


def _last_seen(brain: OpenBrain) -> Blocks:
    return brain.local.read("reflexes", Blocks)


def _note_seen(brain: OpenBrain, name: str, values: dict[str, float]) -> None:
    brain.local.write("reflexes", _last_seen(brain) | {name: values})


def _arrows(old: Mapping[str, float], new: Mapping[str, float]) -> str:
    return ", ".join(
        f"{name} {block.written(old[name]) if name in old else 'none'} → {block.written(value)}"
        for name, value in new.items()
        if old.get(name) != value
    )
