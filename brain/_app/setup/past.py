"""Sorts this machine's transcripts by project, and has each project's brain learn from its own."""

import os
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from threading import Lock

import msgspec
from msgspec import Struct

from brain._app.setup import worker
from brain._senses import adoption, find, hosts, projects
from brain._senses.secrets.mask import mask
from brain._senses.system import is_within

_MOST_WORKERS = 2  # Each takes up to 80 MB, and the whole is to stay within 200.
_WORTH_A_PROCESS = 2_000_000  # Bytes. Less is read sooner than a process starts.


class History(Struct):
    """One project's transcripts, oldest first."""

    project: str
    paths: list[str] = []
    sessions: set[str] = set()
    size: int = 0


class Found(Struct):
    """The transcripts on this machine."""

    histories: list[History] = []
    homeless: int = 0  # Transcripts of folders that are gone, excluded, or no project.
    problems: list[str] = []


def discover() -> Found:
    """Find every transcript, and read enough of each to know its project."""
    found, heads = Found(), []
    for path in hosts.candidates(""):
        try:
            reader, status = hosts.opened(path), os.stat(path)
        except OSError as error:
            found.problems.append(worker.unreadable(path, error))
            continue
        if reader and reader.cwd:
            heads.append((status.st_mtime, path, status.st_size, reader.session, reader.cwd))
    places, histories = _projects_of({head[-1] for head in heads}), dict[str, History]()
    for _, path, size, session, cwd in sorted(heads):
        if project := places.get(cwd):
            history = histories.setdefault(project, History(project))
            history.paths.append(path)
            history.sessions.add(session)
            history.size += size
        else:
            found.homeless += 1
    found.histories = sorted(histories.values(), key=lambda each: -each.size)
    return found


def learn(histories: list[History], progress: Callable[[int, int], object] | None) -> list[str]:
    """Have each project learn, the large ones side by side. Returns what went wrong."""
    total, done, lock = sum(each.size for each in histories), 0, Lock()
    running: list[subprocess.Popen[bytes]] = []

    def advance(size: int) -> None:
        nonlocal done
        with lock:
            done += size
            if progress:
                progress(min(done, total), total)

    for history in histories:
        projects.register(history.project)
    large = [each for each in histories if each.size >= _WORTH_A_PROCESS]
    pool = ThreadPoolExecutor(min(_MOST_WORKERS, os.cpu_count() or 1))
    try:
        apart = [pool.submit(_learn_apart, each, advance, running) for each in large]
        here = [worker.learn(each.project, each.paths, advance) for each in histories if each not in large]
        return [problem for problems in (*here, *(each.result() for each in apart)) for problem in problems]
    finally:  # After an interruption, nothing goes on in the background.
        pool.shutdown(wait=False, cancel_futures=True)
        for process in running:
            process.terminate()


def _learn_apart(
    history: History, advance: Callable[[int], object], running: list[subprocess.Popen[bytes]]
) -> list[str]:
    """Run the worker as a process, which gives its memory back when its project is done."""
    command, pipe = [sys.executable, "-P", "-m", worker.__name__], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL) as process:
        running.append(process)
        assert process.stdin
        with process.stdin:
            process.stdin.write(b"\0".join(map(os.fsencode, [history.project, *history.paths])))
        for line in process.stdout or ():
            if not isinstance(said := msgspec.json.decode(line), int):
                return list(said)
            advance(said)
    return [f"{mask(history.project)}: its import was cut off. `brain setup` goes on from there."]


def _projects_of(folders: set[str]) -> dict[str, str]:
    """The project of each folder in which a session began, if it has one that may learn."""
    places: dict[str, str] = {}
    is_heard = cache(adoption.is_heard)
    for cwd in sorted(folder for folder in folders if os.path.isabs(folder) and "\0" not in folder):
        try:
            if own := find.own_brain(cwd):
                if is_heard(own) and not find.is_excluded(cwd):
                    places[cwd] = projects.project_of(own) or cwd
            elif projects.may_be(cwd):
                above = (each for each in places.values() if is_within(os.path.realpath(cwd), each))
                places[cwd] = find.repository_around(cwd) or max(above, default=find.project_around(cwd))
        except OSError:
            continue  # A folder that cannot be entered is as good as gone.
    return places
