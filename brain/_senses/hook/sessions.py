"""What hooks leave in `local/` for each other and for `doctor`.

Hooks of one session run side by side without a lock, so each fact is a file of its own.
"""

from __future__ import annotations

import os
import zlib

from brain._senses import clock, files, quick_json
from brain._senses.errors import BrainError
from brain._senses.hosts.fields import parsed
from brain._senses.secrets.mask import mask
from brain._senses.text import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from datetime import datetime

    from brain._senses.hosts.fields import Record

ERROR_LOG = os.path.join("local", "hook-errors.log")
INSTALLS = "installs"
PLUGIN = "plugin"  # Among the firings: a session that began with the hooks of our plugin.

_ERROR_LOG_BYTES = 32_000
_ARRIVALS_BYTES = 64_000
_ARRIVALS_READ = 4_000


def is_second_copy(root: str, occasion: object, route: list[str]) -> bool:
    """Whether another installed hook, such as the project's beside the user's, has taken this event.

    Each hook appends the event and its own command line to one file, so that all agree on who came first.
    """
    event, mine = _checksum(repr(occasion)).encode(), _checksum(repr(route)).encode()
    path = os.path.join(root, "local", "arrivals")
    try:
        files.local_folder(root)
        with open(path, "a+b", buffering=0) as file:
            file.write(b"%s %s\n" % (event, mine))
            end = file.tell()
            file.seek(start := max(0, end - _ARRIVALS_READ))
            recent = file.read(end - start)
        if end > _ARRIVALS_BYTES:
            files.replace(path, recent)
    except OSError:
        return False
    routes = [each.split()[1] for each in recent.splitlines() if each.startswith(event + b" ")]
    # A host may send one payload again, and then it is a new event for the hook that has had it before.
    return any(routes.count(other) >= routes.count(mine) for other in routes if other != mine)


def note_firing(root: str, host: str, event: str) -> None:
    """Record that a host's hook has just fired for this event."""
    _touch(os.path.join(files.local_folder(root), "fired", f"{host}.{event}"))


def firings(root: str, host: str) -> dict[str, float]:
    """When each of a host's events last fired."""
    times = _times(os.path.join(root, "local", "fired"))
    return {name.partition(".")[2]: when for name, when in times.items() if name.startswith(f"{host}.")}


def note_presence(root: str, session: str, present: bool) -> None:
    """Record that a person's session is active now, or has ended."""
    if present:
        _touch(_path(root, "present", session))
    else:
        _discard(_path(root, "present", session))


def person_is_active(root: str, now: datetime, minutes: float) -> bool:
    """Whether a session that `brain run` did not start has stirred lately, and has not ended."""
    since = now.timestamp() - minutes * 60
    return any(when > since for when in _times(os.path.join(root, "local", "present")).values())


def hooked_hosts(root: str) -> list[str]:
    """The hosts that this working copy has been installed into, by `install`, `setup` or the plugin."""
    from brain._senses import projects

    for_all = _read(projects.setup_record()) if projects.project_of(root) else {}
    fired = (name.partition(".") for name in _times(os.path.join(root, "local", "fired")))
    by_plugin = (host for host, _, event in fired if event == PLUGIN)
    return sorted({*_read(os.path.join(root, "local", f"{INSTALLS}.json")), *for_all, *by_plugin})


def read_note(root: str, key: str) -> Record:
    return _read(_path(root, "sessions", key))


def write_note(root: str, key: str, note: Record) -> None:
    path = _path(root, "sessions", key)
    files.replace(path, quick_json.dumps(note).encode())
    _touch(path)


def take_note(root: str, key: str) -> Record:
    """Read a note and delete it."""
    if note := read_note(root, key):
        _discard(_path(root, "sessions", key))
    return note


def note_transcripts(root: str, paths: list[str]) -> None:
    """Leave word that these transcripts have grown, for whoever learns next."""
    for path in paths:
        files.replace(_path(root, "grown", path), quick_json.dumps({"path": mask(path)}).encode())


def noted_transcripts(root: str) -> dict[str, str]:
    """The path of each such transcript, by the path of its note."""
    folder = os.path.join(root, "local", "grown")
    notes = [os.path.join(folder, name) for name in _times(folder) if not name.endswith(".tmp")]
    return {note: os.path.expanduser(_read(note).get("path", "")) for note in notes}


def clear(root: str, before: datetime) -> None:
    """Delete the session notes and presence marks that are older than `before`."""
    for folder in (os.path.join(root, "local", name) for name in ("present", "sessions")):
        for name, when in _times(folder).items():
            if when < before.timestamp():
                _discard(os.path.join(folder, name))


def log_error(root: str, what: str, error: BaseException) -> None:
    """Append an error to the hooks' error log, if that can be written."""
    path = os.path.join(root, ERROR_LOG)
    try:
        files.local_folder(root)
        if os.path.exists(path) and os.path.getsize(path) > _ERROR_LOG_BYTES:
            files.replace(path, "\n".join(errors(root)[-20:]).encode())
        cause = one_line(mask(f"{what}: {type(error).__name__}: {error}"[:4_000]), 400)
        files.append_lines(path, f"{clock.iso(clock.now())} {cause}\n".encode())
    except (OSError, BrainError):
        return  # There is nowhere left to say it.


def errors(root: str) -> list[str]:
    """The lines of the hooks' error log, oldest first."""
    return files.read_bytes(os.path.join(root, ERROR_LOG)).decode(errors="replace").splitlines()


def _path(root: str, folder: str, key: str) -> str:
    # A key comes from the host, and must not choose the path.
    return os.path.join(root, "local", folder, _checksum(key))


def _checksum(text: str) -> str:
    raw = text.encode(errors="replace")
    return f"{zlib.crc32(raw):08x}{zlib.adler32(raw):08x}"


def _read(path: str) -> Record:
    return parsed(files.read_bytes(path))


def _touch(path: str) -> None:
    """Date a file by the brain's clock, and create it if need be."""
    if not os.path.exists(path):
        files.append_lines(path, b"")
    now = clock.now().timestamp()
    os.utime(path, (now, now))


def _discard(path: str) -> None:
    try:
        os.unlink(path)
    except FileNotFoundError:
        return


def _times(folder: str) -> dict[str, float]:
    try:
        return {entry.name: entry.stat().st_mtime for entry in os.scandir(folder)}
    except OSError:
        return {}
