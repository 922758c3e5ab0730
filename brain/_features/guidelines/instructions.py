"""What the agent is already told: CLAUDE.md and its like, the hosts' memory files and the personal brain."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from brain._core.brain import OpenBrain, open_personal, workplace
from brain._features.guidelines.model import in_state
from brain._senses.errors import BrainError

_IN_A_PROJECT = """
    CLAUDE.md CLAUDE.local.md .claude/CLAUDE.md .claude/rules/**/*.md AGENTS.md AGENTS.override.md GEMINI.md
    MEMORY.md SOUL.md USER.md .github/copilot-instructions.md .cursor/rules/**/*.mdc .cursorrules
"""
_IMPORT = re.compile(r"(?<!\S)@([\w~./-]+\.md)\b")
_OURS = re.compile(r"<!-- plainbrain[ \w]*: begin -->.*?(?:<!-- plainbrain[ \w]*: end -->|\Z)", re.DOTALL)
_LONGEST_FILE = 100_000  # Characters.
_MOST_FILES = 100


def instructions(brain: OpenBrain) -> dict[str, str]:
    """The text of each source of instructions, by its name. What we wrote into one is left out."""
    project = workplace(brain.root)
    queue, texts = list(_files(project)), dict[Path, str]()
    while queue and len(texts) < _MOST_FILES:
        path = Path(os.path.realpath(queue.pop(0)))
        if path not in texts and not path.is_relative_to(brain.root.resolve()) and os.path.isfile(path):
            texts[path] = _read(path)
            queue += [path.parent / os.path.expanduser(name) for name in _IMPORT.findall(texts[path])]
    named = {_name(path, project): text for path, text in texts.items()}
    with suppress(BrainError):
        if personal := open_personal(brain):
            named["your personal brain"] = "\n".join(each.text for each in in_state(personal, "active"))
    return named


def _files(project: Path) -> Iterator[Path]:
    from brain._senses.hosts import claude_code, codex, gemini  # A hook otherwise loads only its own.

    memory = f"projects/{re.sub('[^A-Za-z0-9]', '-', str(project))}/memory/*.md"
    places = {
        str(project): _IN_A_PROJECT,
        claude_code.Config.home(): f"CLAUDE.md rules/**/*.md {memory}",
        codex.Config.home(): "AGENTS.md AGENTS.override.md memories/memory_summary.md",
        gemini.Config.home(): "GEMINI.md",
    }
    for folder, patterns in places.items():
        for pattern in patterns.split():
            with suppress(OSError):
                yield from sorted(Path(folder).glob(pattern))


def _read(path: Path) -> str:
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            return _OURS.sub("", file.read(_LONGEST_FILE))
    except OSError:
        return ""


def _name(path: Path, project: Path) -> str:
    return (path.relative_to(project) if path.is_relative_to(project) else path).as_posix()
