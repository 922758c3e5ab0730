"""SQLite files in `local/`. Each is a cache of plain files, so a damaged or outdated one is replaced."""

import sqlite3
import weakref
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path


def connect(path: Path | None, schema: str) -> sqlite3.Connection:
    """Open the cache at `path`, or a temporary one. `schema` must be safe to repeat (`IF NOT EXISTS`)."""
    if path is not None:
        with suppress(_UnusableError):
            return _open(str(path), schema)
        discard(path)
    return _open(str(path or ""), schema)


def close_with(owner: object, db: sqlite3.Connection) -> None:
    """Close `db` when `owner` is collected, or at exit.

    An unclosed database leaves a write-ahead log, which each later command must read.
    """
    weakref.finalize(owner, db.close)


def discard(path: Path) -> None:
    for suffix in ("", "-wal", "-shm"):
        Path(f"{path}{suffix}").unlink(missing_ok=True)


def compact(db: sqlite3.Connection) -> None:
    """Leave nothing of deleted rows in the file or in its write-ahead log."""
    db.execute("VACUUM")
    if db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
        raise sqlite3.OperationalError("another process is still reading it")


def pages(path: Path) -> bytes:
    """The whole database, with what is left of deleted rows."""
    with suppress(sqlite3.DatabaseError), closing(sqlite3.connect(path, timeout=30)) as db:
        return db.serialize()
    return path.read_bytes()


def is_damage(error: Exception) -> bool:
    """Whether an error is SQLite's report of a corrupt file."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


@contextmanager
def atomic(db: sqlite3.Connection, *, keep: bool = True) -> Iterator[None]:
    """Commit all of the block's writes or none of them.

    Blocks can nest. Without `keep`, they are always rolled back.
    """
    nested = db.in_transaction
    db.execute("SAVEPOINT block" if nested else "BEGIN IMMEDIATE")
    kept = False
    try:
        yield
        if keep:
            db.execute("RELEASE block" if nested else "COMMIT")
            kept = True
    finally:
        if not kept and db.in_transaction:
            for statement in ("ROLLBACK TO block", "RELEASE block") if nested else ("ROLLBACK",):
                db.execute(statement)


class _UnusableError(Exception):
    pass


def _open(name: str, schema: str) -> sqlite3.Connection:
    db = sqlite3.connect(name, timeout=30, isolation_level=None, check_same_thread=False)
    version = zlib.crc32(schema.encode()) >> 1
    try:
        found = db.execute("PRAGMA user_version").fetchone()[0]
        db.execute("PRAGMA synchronous = NORMAL")
        if found == 0:
            db.execute("PRAGMA page_size = 16384")  # A row that spills out of its page is slow to read.
            with suppress(sqlite3.OperationalError):  # Busy: another process is making the same switch.
                db.execute("PRAGMA journal_mode = WAL")
            db.executescript(f"BEGIN IMMEDIATE; {schema}; PRAGMA user_version = {version}; COMMIT")
        if found in (0, version):
            return db
    except sqlite3.DatabaseError as error:
        if not is_damage(error):
            raise
    with closing(db):
        raise _UnusableError
