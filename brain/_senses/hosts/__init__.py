"""One adapter for each host. To add a host, add its module or package here and its name to `NAMES`.

An adapter holds:

- `Hook`, which reads the host's payloads and words the answers (base in `hooks.py`);
- `Transcript`, if the host keeps usable ones, which finds and reads them (base in `reader.py`);
- `Config`, which says where hooks go in its JSON settings (base in `hooks.py`), or else a module
  `installer` with an `Installer` of its own (base in `installer.py`), which a hook never imports.

Adapters are loaded by name, so that a hook pays for its own host only.
"""

from __future__ import annotations

import sys

from brain._senses.hosts.fields import parsed
from brain._senses.system import is_within

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from types import ModuleType

    from brain._senses.hosts.fields import Record
    from brain._senses.hosts.hooks import Config, Hook
    from brain._senses.hosts.reader import Reader

NAMES = ("claude-code", "codex", "gemini", "copilot", "opencode", "cursor", "openclaw")

_HEAD_LINES = 50


def hook_type(host: str) -> type[Hook]:
    hook: type[Hook] = adapter(host).Hook
    return hook


def config(host: str) -> Config | None:
    """Where a host keeps its hooks, unless it has an installer of its own."""
    found: type[Config] | None = getattr(adapter(host), "Config", None)
    return found() if found else None


def transcript_reader(first_records: Iterable[Record], path: str = "") -> Reader | None:
    """A fresh reader for the transcript that starts with these records, if a host wrote it."""
    readers = _readers()
    for record in first_records:
        for reader in readers:
            if reader.recognises(record):
                return reader(path)
    return None


def project_transcripts(project: str) -> list[str]:
    """The transcripts on this machine of sessions that began in `project` or below it."""
    return [path for path in candidates(project) if is_within(_started_in(path), project)]


def candidates(project: str, since: float = 0) -> list[str]:
    """Transcripts that may be this project's, found without reading any."""
    return [path for reader in _readers() for path in reader.candidates(project, since)]


def opened(path: str) -> Reader | None:
    """A reader that has seen enough of this transcript to know its session and folder."""
    reader = None
    with open(path, "rb") as file:
        for _, line in zip(range(_HEAD_LINES), file, strict=False):
            record = parsed(line + file.read() if path.endswith(".json") else line)
            reader = reader or transcript_reader([record], path)
            if reader:
                reader.read(record)
                if reader.cwd:
                    break
    return reader


def _started_in(path: str) -> str:
    try:
        reader = opened(path)
    except OSError:
        return ""
    return reader.cwd if reader else ""


def _readers() -> list[type[Reader]]:
    return [each.Transcript for each in map(adapter, NAMES) if hasattr(each, "Transcript")]


def adapter(name: str) -> ModuleType:
    module = f"{__name__}.{name.replace('-', '_')}"
    __import__(module)
    return sys.modules[module]
