"""Checking an event and appending it to the activity."""

from __future__ import annotations

import os

from brain._senses import clock, files, quick_json
from brain._senses.errors import InputError
from brain._senses.secrets.mask import has_secret, mask, mask_all
from brain._senses.text import clip, visible

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from datetime import datetime
    from typing import Any

KINDS = ("command", "tool", "message", "commit", "task", "note")
# Characters kept of each text field.
LIMITS = {
    "command": 8_000,
    "output": 4_000,
    "text": 16_000,
    "cwd": 1_000,
    **dict.fromkeys(("id", "session", "speaker", "tool", "source", "agent", "ref", "os", "shell"), 200),
}
OTHER_FIELDS_LIMIT = 4_000
TASK_PROMPT = "Work on this task alone"  # The last paragraph of every prompt that we write starts so.
_IDS = ("id", "session", "ref")
_MASKED = [name for name in LIMITS if name not in _IDS]
_BETWEEN = "\n\0"  # No field holds it, and no secret spans it.
_FIELDS = {*LIMITS, "kind", "ts", "ok", "exit_code", "duration_ms", "elapsed_ms", "new_tokens"}
_OUTCOMES = {
    **dict.fromkeys(("true", "yes", "1", "success"), True),
    **dict.fromkeys(("false", "no", "0", "failure"), False),
}


def outcome(value: object) -> bool:
    """Read a value such as `yes` or `failure` as a bool.

    An unknown word is refused, never taken for a failure.
    """
    try:
        return _OUTCOMES[str(value).strip().lower()]
    except KeyError:
        raise InputError(
            f"{str(value)[:40]!r} is not an outcome. Use true/false, yes/no, 1/0 or success/failure."
        ) from None


def append(root: str, events: Iterable[dict[str, Any]]) -> list[dict[str, Any]]:
    """Add events without the lock, and return them as stored. Repeats are sorted out when they are read."""
    now = clock.now()
    cleaned = [event for raw in events if not is_echo(event := clean(raw, now))]
    if lines := "".join(quick_json.dumps(event, ensure_ascii=False) + "\n" for event in cleaned):
        files.append_lines(day_file(root, now), lines.encode())
    return cleaned


def is_echo(event: dict[str, Any]) -> bool:
    """Whether it is a command of ours, or a task's prompt, which a transcript shows as the user's words."""
    is_prompt = event.get("speaker") == "user" and f"\n\n{TASK_PROMPT}" in event.get("text", "")
    return is_prompt or is_brain_command(event)


def is_brain_command(event: dict[str, Any]) -> bool:
    """Whether an event's command runs plainbrain, whose output quotes old errors and must teach nothing."""
    command = event.get("command", "")
    if "brain" not in command and "cortex." not in command:
        return False
    from brain._senses.shell.parser import parse

    return any(
        step.program in ("brain", "brain-hook") or step.program.startswith("cortex.")
        for step in parse(command)
    )


def day_file(root: str | os.PathLike[str], now: datetime) -> str:
    """The activity file for events that arrive at `now`.

    Events are filed under the day they arrived, so that old history is not pruned before it is read.
    """
    return os.path.join(files.local_folder(root), "activity", f"{now:%Y-%m-%d}.jsonl")


def clean(raw: object, now: datetime) -> dict[str, Any]:
    """The event as it is stored: checked, clipped and masked, with an id and a time."""
    if not isinstance(raw, dict):
        raise InputError("an event must be a JSON object")
    if raw.get("kind") not in KINDS:
        raise InputError(f"`kind` is {str(raw.get('kind'))[:40]!r}, not one of {', '.join(KINDS)}")
    event: dict[str, Any] = {"id": "", "ts": ""}
    for name, value in raw.items():
        is_short_text = isinstance(value, str) and len(value) <= LIMITS.get(name, -1)
        if name == "kind" or (is_short_text and value.isprintable()):
            event[name] = value  # The usual case, which needs no more checks.
        elif value is not None and name in _FIELDS:
            event[name] = _field(name, value)
        elif value is not None:
            event |= _unknown_field(str(name), value)
    _mask_and_clip(event)
    _hash_secret_ids(event)
    event["ts"] = event["ts"] or clock.iso(now)
    return _completed(event)


def _mask_and_clip(event: dict[str, Any]) -> None:
    """Mask the event's text fields, then cut them to their limits.

    Masking comes first, or the cut could leave half a secret. One pass over all fields is the fastest.
    """
    names = [name for name in _MASKED if name in event]
    joined = _BETWEEN.join([event[name] for name in names])
    masked = mask(joined)
    if "<!-- plainbrain" in masked:
        from brain._senses.hosts.blocks import without_export

        masked = _BETWEEN.join(map(without_export, masked.split(_BETWEEN)))
    if masked != joined:
        event.update(zip(names, masked.split(_BETWEEN), strict=True))
    for name in names:
        if len(event[name]) > LIMITS[name]:
            event[name] = clip(event[name], LIMITS[name])


def _hash_secret_ids(event: dict[str, Any]) -> None:
    """Replace each id that holds a secret by its hash. Masked ids would collide."""
    ids = [event.get(name, "") for name in _IDS]
    if has_secret(_BETWEEN.join(ids)):
        event |= {name: digest(id) for name, id in zip(_IDS, ids, strict=True) if has_secret(id)}


def _completed(event: dict[str, Any]) -> dict[str, Any]:
    body = "command" if event["kind"] == "command" else "text"
    if not event.get(body, "").strip():
        raise InputError(f"a {event['kind']} event needs `{body}`")
    if "exit_code" in event:
        event.setdefault("ok", event["exit_code"] == 0)
    event["id"] = event["id"] or digest(event)
    return event


def _field(name: str, value: Any) -> Any:
    if limit := LIMITS.get(name):
        if not isinstance(value, (str, int)):
            raise InputError(f"`{name}` must be text")
        text = visible(clip(str(value), 4 * limit))  # This cut only bounds the work of masking.
        if name in _MASKED:
            return text
        return text if len(text) <= limit and text.isprintable() else digest(text)
    if name == "ts":
        return clock.iso(clock.parse(str(value), "`ts`"))
    if name == "ok":
        return value if isinstance(value, bool) else outcome(value)
    return _whole_number(name, value)


def _unknown_field(name: str, value: Any) -> Any:
    import json

    encoded = json.dumps(value, default=str)
    return mask_all({name: json.loads(encoded) if len(encoded) <= OTHER_FIELDS_LIMIT else "[…]"})


def _whole_number(name: str, value: Any) -> int:
    try:
        if abs(number := round(float(value))) < 2**53:
            return number
    except (TypeError, ValueError, OverflowError):
        pass
    raise InputError(f"`{name}` must be a number")


def digest(*parts: object) -> str:
    """An id made from content, so that two machines that find the same thing agree on it."""
    import hashlib
    import json

    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()[:12]
