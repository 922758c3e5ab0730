"""What a redaction keeps in `local/`, so that a kill leaves it either finished or known to be unfinished."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote, unquote

from brain._senses import files

MARK = "REDACTED"  # Stands for the text. A plain word is safe in YAML, an id, a file name and a command.
_STAGED = "local/staged"
_UNDER_WAY = "local/redacting"


def stage(root: Path, contents: Mapping[str, bytes]) -> None:
    """Have the next catch-up replace these files, all of them or none."""
    import shutil

    draft = root / f"{_STAGED}.tmp"
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir()
    for name, content in contents.items():
        files.append_lines(draft / quote(name, safe=""), content, durable=True)
    draft.rename(root / _STAGED)


def is_staged(root: Path) -> bool:
    return os.path.isdir(f"{root}/{_STAGED}")


def put_in_place(root: Path) -> None:
    """The caller holds the lock. Only a file that the brain already has is replaced."""
    import shutil

    folder = Path(files.local_folder(root), Path(_STAGED).name)
    for path in [] if folder.is_symlink() else sorted(folder.iterdir()):
        target = (root / unquote(path.name)).resolve()
        is_inside = target.is_relative_to(root.resolve()) and target.suffix in (".json", ".jsonl")
        if is_inside and target.is_file() and not path.is_symlink():
            shutil.copymode(target, path)
            path.replace(target)
    shutil.rmtree(folder)


@contextmanager
def under_way(root: Path, text: str) -> Iterator[str]:
    """Marks the redaction as unfinished until the block ends well. Gives an id that a repeat gets too."""
    id = _id_for(root, text)
    if id is None:
        id = os.urandom(6).hex()
        files.replace(root / _UNDER_WAY / id, _fingerprint(text, id))
    yield id
    (root / _UNDER_WAY / id).unlink()


def is_under_way(root: Path, text: str) -> bool:
    return _id_for(root, text) is not None


def unfinished(root: Path) -> str | None:
    """What to tell the user, if a redaction was cut short."""
    if not _markers(root):
        return None
    return (
        "A redaction was cut short, so the text may still be here. Run `brain redact` with it again.\n"
        f"If you no longer have it, delete {root / _UNDER_WAY}."
    )


def _markers(root: Path) -> list[Path]:
    return [path for path in root.glob(f"{_UNDER_WAY}/*") if not path.suffix]


def _id_for(root: Path, text: str) -> str | None:
    return next((p.name for p in _markers(root) if p.read_bytes() == _fingerprint(text, p.name)), None)


def _fingerprint(text: str, salt: str) -> bytes:
    """Slow and salted, since the text may be a short password."""
    from hashlib import scrypt

    return scrypt(text.encode(errors="replace"), salt=salt.encode(), n=2**14, r=8, p=1).hex().encode()
