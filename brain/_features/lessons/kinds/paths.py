"""Mistakes about files, and about the folder that a command was run in."""

import re

from brain._features.lessons.error_patterns import quoted
from brain._features.lessons.kinds import common
from brain._features.lessons.mistake import Cause, Diagnosis, Kind, Trigger
from brain._senses.shell import programs
from brain._senses.shell.parser import Step, place
from brain._senses.shell.pitfalls import SHAPES, doubled_paths, first_part, relative_paths
from brain._senses.shell.programs import head
from brain._senses.text import one_line


def _path_named(step: Step, word: str) -> str | None:
    """The word of a step that an error calls `word`, which may be the same path made absolute."""
    path = word.replace("\\\\", "/").replace("\\", "/").rstrip("/")
    for given in step.words["/" not in step.words[0] :] + step.simple.files:
        tail = given.replace("\\", "/").partition("::")[0].removeprefix("./").removesuffix("/...").rstrip("/")
        if tail.strip("./") and (path == tail or path.endswith(f"/{tail}")):
            return given
    return None


def _given_path(found: Diagnosis) -> str:
    return (_path_named(found.step, found.word) or found.step.words[0]).replace("\\", "/").removeprefix("./")


def _from_here(step: Step, path: str) -> list[Trigger]:
    if step.folder and path in relative_paths(step):
        return [Trigger(folder=step.folder, path=first_part(path), probe="path")]
    return []


def short_folder(folder: str | None) -> str:
    parts = (folder or ".").split("/")
    return one_line("/".join(parts if len(parts) <= 4 else ["…", *parts[-2:]]), 60)


def _wrong_folder(found: Diagnosis) -> Cause:
    step, path = found.step, _given_path(found)
    summary = (
        f"Relative paths fail because the shell is in another folder: `{one_line(path, 50)}` was tried "
        f"from inside `{short_folder(step.folder)}`. Use absolute paths, or `cd` to one first."
    )
    candidates = [Trigger(shape="doubled-path", probe="path"), *_from_here(step, path)]
    # Many a project has a folder of its own name, as `shop/shop` is.
    nested = Trigger(shape="doubled-path", folder=step.folder or "", path=first_part(path))
    return Cause(FOLDER, "wrong", summary, candidates, heeded_by=Trigger(shape="absolute-cd"), unless=nested)


FOLDER = Kind(
    "folder",
    scope="project",
    says_remedy=True,
    probe_trigger=Trigger(shape="relative-path", probe="path", trusted=False),
    retires_by="never",
    cause_if_moved=_wrong_folder,
)


def missing_path(found: Diagnosis) -> Cause:
    """The cause when a path is not there: the wrong folder, or a missing branch, program or file."""
    step, path = found.step, _given_path(found)
    if path in doubled_paths(step):
        return _wrong_folder(found)
    if revision := _revision(found, path):
        candidates = [Trigger(command=command, has=(revision,)) for command in ("git", head(step))]
        trunk = revision.removeprefix("origin/") in ("main", "master", "develop")
        summary = f"Git knows no branch or path `{one_line(revision, 80)}` here."
        return Cause(PATH, revision, summary, candidates, sure=trunk)
    run = step.words[-1] if step.program in ("source", ".") else step.words[0]
    if run.replace("\\", "/").endswith(path) and not programs.under_development(step):
        trigger = Trigger(command=step.program, mentions=run)
        return Cause(
            EXECUTABLE, path, f"There is no `{one_line(run, 80)}` to run here.", [trigger], sure=False
        )
    tail = "/".join(path.rstrip("/").split("/")[-3:])
    candidates = [*_from_here(step, path), Trigger(command=head(step), has=(path,))]
    where = f"in `{short_folder(step.folder)}`" if step.folder and path in relative_paths(step) else "here"
    shown = one_line(tail if tail == path.rstrip("/") else f"…/{tail}", 80)
    summary = f"There is no `{shown}` {where}, though it has been looked for more than once."
    return Cause(PATH, tail, summary, candidates, sure=False)


def _revision(found: Diagnosis, word: str) -> str:
    """The branch that git misses, if the word is one. Of a range, `HEAD` is not the missing end."""
    ends = [end for end in re.split(r"\.{2,3}", word) if end and not end.startswith("HEAD")]
    if found.step.program != "git" or len(ends) != 1 or "." in ends[0]:
        return ""
    about_a_branch = re.search("revision|ref|object", found.pattern) or head(found.step) == "git checkout"
    return ends[0] if about_a_branch else ""


def _finds_path_elsewhere(found: Diagnosis, step: Step, steps: list[Step]) -> bool:
    """Whether a step reaches the missing path in another folder, or does what a failed `cd` was for."""
    blamed = found.step
    if blamed.program == "cd" and relative_paths(blamed):
        purpose = found.steps[found.steps.index(blamed) + 1 :][:1]
        if any(step.words == each.words and step.folder != each.folder for each in purpose):
            return True
    path = (_path_named(blamed, found.word) or "").removeprefix("./").rstrip("/")
    if path not in (each.rstrip("/") for each in relative_paths(blamed)) or step.program != blamed.program:
        return False
    if step.program == "cd" and step is not steps[-1]:
        return False  # What it was for will show whether it was the right place.
    places = {place(word, step.folder) for word in step.words} - {None, place(path, blamed.folder)}
    return any(there and there.endswith(f"/{path}") for there in places)


def _names_other_path(found: Diagnosis, step: Step) -> bool:
    """Whether a step does the same to another path or branch. Listing or searching is only looking for it."""
    looks = step.program in ("ls", "find") or _path_named(step, found.word)
    return step.program == found.step.program and not looks


PATH = Kind(
    "path",
    errors="""
        no such file or directory: {} | {}: no such file or directory | cant cd to {} | cant open file {}
        no such file or directory, …{}$ | pathspec {} did not match | ambiguous argument {}: unknown revision
        bad revision {} | not a valid object name {} | invalid reference: {} | couldnt find remote ref {}
        stat {}: directory not found | file or directory not found: {} | cannot find path {} because
        the directory {} does not exist | manifest path {} does not exist | could not open input file: {}
        no such file or directory -- {} | no files matching the pattern {} | path {} does not exist
        unable to access jarfile {} | {}: no such file$ | cannot open {} | cannot find module {}
    """,
    blame=lambda steps, word, _: next((step for step in steps if _path_named(step, word)), None),
    when_hidden=True,
    is_feedback=lambda found: found.hidden or "/dev/null" in found.step.simple.files,
    cause=missing_path,
    scope="project",
    needs_sessions=True,
    is_moved=_finds_path_elsewhere,
    only_fixes=_names_other_path,
    cause_if_moved=_wrong_folder,
)


def _project(found: Diagnosis) -> Cause:
    step = found.step
    summary = f"`{head(step)}` fails in `{short_folder(step.folder)}`, which has no {found.word}."
    commands = (step.program, head(step)) if step.folder else ()
    candidates = [
        Trigger(command=command, shape="implied-project", folder=step.folder or "") for command in commands
    ]
    stray = "git" in found.word  # The shell had left the project, which says nothing about it.
    return Cause(PROJECT, found.word, summary, candidates, sure=not (stray or programs.is_probe(step)))


def _score_named_project(found: Diagnosis, step: Step, _kept: float) -> float:
    """Scores a step that adds where the project is, as `make -C app` does for `make`."""
    names_it = set(found.step.words) < set(step.words) and not SHAPES["implied-project"](step)
    return common.SAME_PURPOSE_SCORE if names_it else 0


PROJECT = Kind(
    "project",
    errors={
        "go.mod": "does not contain main module | cannot find main module | go.mod file not found",
        "Go package": "no go files in",
        "Cargo.toml": "could not find cargo.toml",
        "package.json": """
            could not read package.json | enoent…package.json | no package.json | no_importer_manifest_found
            couldnt find a package.json | could not find a package.json | no project found in
        """,
        "pyproject.toml": """
            could not find a pyproject.toml | no pyproject.toml found | neither setup.py nor pyproject.toml
        """,
        "pom.xml": "there is no pom in this directory",
        "Gradle build": "does not contain a gradle build",
        "Gemfile": "could not locate gemfile",
        "Makefile": "no targets specified and no makefile",
        "Compose file": "no configuration file provided",
        "git repository": "fatal: not a git repository",
        "project file": """
            specify a project or solution file | couldnt find a project to run
            no rakefile found | no justfile found | no taskfile found | could not find a composer.json
            could not find a mix.project | no pubspec.yaml file found | could not find package.swift
            not appear to contain cmakelists.txt | error: no configuration files
        """,
    },
    when_hidden=True,
    in_logs=True,
    cause=_project,
    scope="project",
    retires_by="sessions",
    is_moved=common.rerun_elsewhere,
    score_fix=_score_named_project,
    heeded_by="addition",
)


def _ignored(found: Diagnosis) -> Cause:
    lines = found.output.lines
    path = one_line(next(iter(lines[lines.index(found.line) + 1 :]), ""), 80)
    words = [word for word in found.step.words[1:] if path and word.startswith(path)]
    candidates = [Trigger(command="git add", mentions=path, lacks=("-f", "--force"))] if words else []
    candidates += [Trigger(command="git add", has=(word,), lacks=("-f", "--force")) for word in words[:1]]
    named = path if words else "some paths"
    summary = f"`git add` fails on `{named}`, which .gitignore excludes. Leave it out."
    return Cause(IGNORED, path, summary, candidates, sure=bool(words))


IGNORED = Kind(
    "ignored",
    errors="paths are ignored by one of your .gitignore files",
    blame=lambda steps, *_: next((step for step in steps if head(step) == "git add"), None),
    cause=_ignored,
    scope="project",
    says_remedy=True,
)


def _executable(found: Diagnosis) -> Cause:
    name = found.step.program
    summary = f"`{one_line(found.word, 80)}` is not executable: {quoted(found.line)}."
    return Cause(EXECUTABLE, name, summary, [Trigger(command=name, probe="executable")])


EXECUTABLE = Kind(
    "executable",
    errors="permission denied: {} | {}: permission denied",
    blame=common.step_running,
    cause=_executable,
    exact=True,
    retires_by="sessions",
    cause_if_moved=_wrong_folder,
    any_tool_fixes=True,
)
