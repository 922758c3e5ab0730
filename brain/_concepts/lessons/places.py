"""Causes that lie in where a command was run, or in what had not been done there."""

import re
from collections.abc import Callable

from brain._concepts.lessons.blame import path_named
from brain._concepts.lessons.cause import Cause
from brain._concepts.lessons.diagnosis import Diagnosis
from brain._concepts.lessons.model import Trigger
from brain._concepts.lessons.reading import quoted
from brain._senses import programs
from brain._senses.programs import head
from brain._senses.shapes import doubled_paths, first_part, relative_paths
from brain._senses.shell import Step
from brain._senses.text import one_line


def wrong_folder(found: Diagnosis) -> Cause:
    step, path = found.step, _given(found)
    summary = (
        f"Relative paths fail because the shell is in another folder: `{one_line(path, 50)}` was tried "
        f"from inside `{_short(step.folder)}`. Use absolute paths, or `cd` to one first."
    )
    candidates = [Trigger(shape="doubled-path", probe="path")] if doubled_paths(step) else []
    candidates += _from_here(step, path)
    # Many a project has a folder of its own name, as `shop/shop` is.
    nested = Trigger(shape="doubled-path", folder=step.folder or "", path=first_part(path))
    return Cause(
        "folder", "wrong", summary, candidates, heeded_by=Trigger(shape="absolute-cd"), unless=nested
    )


def step_first(step: Step, preparation: Step, removed: str) -> Cause:
    if removed:
        summary = f"What is left in `{removed}` makes `{head(step)}` fail."
        return Cause("first", removed, summary, sure=False, symptom=removed)
    needed = head(preparation) if " " in head(preparation) else programs.shown(preparation, 50)
    summary = f"`{head(step)}` fails until `{needed}` has been run."
    return Cause("first", head(preparation), summary, [Trigger(command=head(step))], sure=False)


def missing_path(found: Diagnosis) -> Cause:
    step, path = found.step, _given(found)
    if path in doubled_paths(step):
        return wrong_folder(found)
    if revision := _revision(found, path):
        candidates = [Trigger(command=command, has=(revision,)) for command in ("git", head(step))]
        trunk = revision.removeprefix("origin/") in ("main", "master", "develop")
        summary = f"Git knows no branch or path `{one_line(revision, 80)}` here."
        return Cause("path", revision, summary, candidates, sure=trunk)
    run = step.words[-1] if step.program in ("source", ".") else step.words[0]
    if run.replace("\\", "/").endswith(path) and not programs.under_development(step):
        trigger = Trigger(command=step.program, mentions=run)
        return Cause("executable", path, f"There is no `{one_line(run, 80)}` to run here.", [trigger])
    tail = "/".join(path.rstrip("/").split("/")[-3:])
    candidates = [*_from_here(step, path), Trigger(command=head(step), has=(path,))]
    where = f"in `{_short(step.folder)}`" if step.folder and path in relative_paths(step) else "here"
    summary = f"There is no `{one_line(tail, 80)}` {where}, though it has been looked for more than once."
    return Cause("path", tail, summary, candidates, sure=False)


def _revision(found: Diagnosis, word: str) -> str:
    """Git words a missing branch as it does a missing file. Of a range, `HEAD` is not the missing end."""
    ends = [end for end in re.split(r"\.{2,3}", word) if end and not end.startswith("HEAD")]
    if found.step.program != "git" or len(ends) != 1 or "." in ends[0]:
        return ""
    return (
        ends[0] if re.search("revision|ref|object", found.sign) or head(found.step) == "git checkout" else ""
    )


def _project(found: Diagnosis) -> Cause:
    step = found.step
    summary = f"`{step.program}` fails in `{_short(step.folder)}`, which has no {found.word}."
    commands = (step.program, head(step)) if step.folder else ()
    candidates = [
        Trigger(command=command, shape="implied-project", folder=step.folder or "") for command in commands
    ]
    scratch = f"{step.folder}/".startswith(("/tmp/", "/private/tmp/")) and "git" in found.word
    return Cause("project", found.word, summary, candidates, sure=not (scratch or programs.probes(step)))


def _ignored(found: Diagnosis) -> Cause:
    lines = found.output.lines
    path = one_line(next(iter(lines[lines.index(found.line) + 1 :]), ""), 80)
    words = [word for word in found.step.words[1:] if path and word.startswith(path)]
    candidates = [Trigger(command="git add", has=(word,), lacks=("-f", "--force")) for word in words[:1]]
    summary = (
        f"`git add` fails on `{path if words else 'some paths'}`, which .gitignore excludes. Leave it out."
    )
    return Cause("ignored", path, summary, candidates, sure=bool(words))


def _executable(found: Diagnosis) -> Cause:
    name = found.step.program
    summary = f"`{one_line(found.word, 80)}` is not executable: {quoted(found.line)}."
    return Cause("executable", name, summary, [Trigger(command=name, probe="executable")])


def _given(found: Diagnosis) -> str:
    return (path_named(found.step, found.word) or found.step.words[0]).replace("\\", "/").removeprefix("./")


def _from_here(step: Step, path: str) -> list[Trigger]:
    if step.folder and path in relative_paths(step):
        return [Trigger(folder=step.folder, path=first_part(path), probe="path")]
    return []


def _short(folder: str | None) -> str:
    parts = (folder or ".").split("/")
    return one_line("/".join(parts if len(parts) <= 4 else ["…", *parts[-2:]]), 60)


CAUSES: dict[str, Callable[[Diagnosis], Cause]] = {
    "executable": _executable,
    "ignored": _ignored,
    "path": missing_path,
    "project": _project,
}
