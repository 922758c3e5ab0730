"""Changing thresholds through the log, and keeping each script's block in step with it."""

import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from brain._concepts.reflexes import TUNINGS, Tuning, block, scripts
from brain._concepts.reflexes.scripts import Reflex
from brain._senses import files
from brain._senses.errors import BrainError, InputError, warn
from brain._store.mind import Mind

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


def step(mind: Mind, path: Path, way: int, once: str) -> None:
    with mind.store.locked():
        reflex = _reconciled(mind, path)
        values = {each.name: each.stepped(way) for each in reflex.thresholds}
        _tune(mind, reflex, values, "too noisy" if way == NOISY else "missed something", once)


def set_value(mind: Mind, path: Path, name: str, value: float) -> None:
    with mind.store.locked():
        reflex = _reconciled(mind, path)
        threshold = next((each for each in reflex.thresholds if each.name.lower() == name.lower()), None)
        if threshold is None:
            raise InputError(
                f"{reflex.name} has no {name[:80]!r}. It has {', '.join(reflex.values) or 'no block'}."
            )
        if not threshold.low <= value <= threshold.high:
            raise InputError(f"{threshold.name} goes from {threshold.low:g} to {threshold.high:g}.")
        _tune(mind, reflex, reflex.values | {threshold.name: value}, "set by hand", None)


def settle(mind: Mind) -> None:
    """Patch the blocks that an undo or a merge has left behind, and log those that a person has edited."""
    paths = scripts.paths(mind)
    for tuning in mind.store.items(TUNINGS):
        if tuning.id not in paths:
            continue
        path = paths[tuning.id]
        try:
            _settle_conflict(mind, path)
            if not _is_in_step(mind, tuning, path):
                with mind.store.locked():
                    _reconciled(mind, path)
        except BrainError as error:
            warn(str(error))


def _settle_conflict(mind: Mind, path: Path) -> None:
    """Our side is as the script was last seen, so the log then decides the values."""
    with suppress(ValueError):  # Reading the script reports that.
        script = path.read_bytes().decode()
        settled = block.without_conflict(script)
        if settled != script and not mind.dry:
            files.replace(path, settled.encode())


def _is_in_step(mind: Mind, tuning: Tuning, path: Path) -> bool:
    return tuning.values == scripts.read(path).values == _last_seen(mind).get(tuning.id)


def _tune(mind: Mind, reflex: Reflex, values: dict[str, float], why: str, once: str | None) -> None:
    if values == reflex.values:
        return
    # A batch of its own, so that undoing the first tuning has values to go back to.
    with mind.transaction() as tx:
        tx.create(TUNINGS, Tuning(reflex.name, reflex.values), "adopt", "thresholds before any tuning")
        tx.change(TUNINGS, reflex.name, "adopt", "tuned again", set={"state": "active"})
    _note_seen(mind, reflex.name, reflex.values)
    with mind.transaction() as tx:
        reason = f"{why}: {_arrows(reflex.values, values)}"
        guard = ["values"] if once else []  # Feedback gives way to a person.
        tx.change(TUNINGS, reflex.name, "tune", reason, set={"values": values}, guard=guard, once=once)
    _reconciled(mind, reflex.path)


def _reconciled(mind: Mind, path: Path) -> Reflex:
    """A number that changed in the script since it was last seen is a person's. The rest follow the log."""
    reflex = scripts.read(path)
    if (tuning := mind.store.get(TUNINGS, reflex.name)) is None:
        return reflex
    seen = _last_seen(mind).get(reflex.name, {})
    values = {
        name: tuning.values.get(name, value) if value == seen.get(name) else value
        for name, value in reflex.values.items()
    }
    if values != tuning.values:
        with mind.acting_as("user"), mind.transaction() as tx:
            reason = f"edited by hand: {_arrows(tuning.values, values) or 'a threshold was removed'}"
            tx.change(TUNINGS, reflex.name, "edit", reason, set={"values": values})
    if values != reflex.values and not mind.dry:
        files.replace(path, block.patched(path.read_bytes().decode(), values).encode())
    _note_seen(mind, reflex.name, values)
    return scripts.read(path)


def _last_seen(mind: Mind) -> Blocks:
    return mind.local.read("reflexes", Blocks)


def _note_seen(mind: Mind, name: str, values: dict[str, float]) -> None:
    mind.local.write("reflexes", _last_seen(mind) | {name: values})


def _arrows(old: Mapping[str, float], new: Mapping[str, float]) -> str:
    return ", ".join(
        f"{name} {block.written(old[name]) if name in old else 'none'} → {block.written(value)}"
        for name, value in new.items()
        if old.get(name) != value
    )
