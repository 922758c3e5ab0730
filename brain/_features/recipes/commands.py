"""Takes the jobs out of a command line: keeps what makes each work, and drops what varies."""

import posixpath
import re
import shlex
from collections.abc import Callable, Iterator
from datetime import datetime
from functools import lru_cache
from itertools import pairwise

from msgspec import Struct

from brain._features.recipes import jobs, verdicts
from brain._features.recipes.verdicts import Verdict
from brain._senses.secrets.mask import MASK
from brain._senses.shell import programs, safety
from brain._senses.shell.lexer import QUOTED
from brain._senses.shell.parser import Step, is_absolute, parse, place
from brain._store.event import Event

_LONGEST = 200
_PREPARES = re.compile(r"(source|\.|export|unset|\w+ (use|activate)) |eval |\$env:|\S*[Aa]ctivate(\.\w+)?$")
_ONLY_TIMES = ("time", "timeout", "gtimeout", "nohup", "nice", "stdbuf", "command", "exec")
_CONTROL = ("if", "then", "else", "elif", "while", "until", "do", "!")
_SHOWS_ALL = ("head", "tail", "tee", "cat")
_DISPLAY = re.compile(
    r"-(v+|q+|x|xvs?|-verbose|-quiet|-silent|-?nologo|-no-header|-no-colou?r|clp:.*)"
    r"|--(tb|colou?r|reporter|verbosity)(=.*)?"
)
# The value of such an option, where it is a word of its own.
_DISPLAY_VALUE = re.compile(
    r"--(tb|reporter|verbosity) \w+|--colou?r (always|never|auto)|-v ([qmnd]|quiet|minimal|normal|detailed)"
)
_SELECTS = re.compile(r"-(k|t|g|run|-?filter|-grep|-match|-tests?|-name|-test-?[nN]ame-?[pP]attern|Dtest)")
_NAMES_A_PART = re.compile(r"-(p|pl|w|C|-(package|project|workspace|prefix|manifest-path))")
_PROJECT_FILE = re.compile(r".*\.(\w*proj|slnx?|cabal|xcworkspace)")
_SETTINGS_FILE = re.compile(r".*(\.(json|toml|ya?ml|ini|cfg|xml|txt)|config\.\w+)")
_FILE = re.compile(r"[^*]*\w\.[a-z]{1,5}(:.*)?")
_WORD = re.compile(r"[A-Za-z][\w:.-]*")


class Use(Struct, frozen=True, array_like=True):
    """One run of a job."""

    session: str
    event: str
    ts: datetime
    verdict: Verdict
    command: str  # As it can be run again, or "" if it names a file, a test or a number of the moment.
    pattern: str  # With a placeholder for each thing that it works on, or "" if there is none.
    filling: str  # What the placeholders stood for.
    seconds: int


class Tool(Struct, frozen=True, array_like=True):
    """What the runs of one job have in common, whatever their runner, options and operands."""

    folder: str
    name: str  # Such as `pnpm --filter web test`.
    job: str
    task: str  # The name less its program, such as `web test`.


def uses(event: Event, root_of: Callable[[str], str | None]) -> Iterator[tuple[Tool, Use]]:
    """The jobs that a call ran inside the project, where it can be told how they went."""
    steps = parse(event.command, event.cwd or "/project")
    inner = programs.inner_steps(steps)
    workers = [s for s in programs.main_steps(steps) if s.simple.before != "|" and not _prepares(s)]
    for step in workers:
        root = step.folder and (root_of(step.folder) if event.cwd else "/project")
        if not (root and f"{step.folder}/".startswith(f"{root}/") and _is_plain(step)):
            continue
        words = [_relative(word, step, root) for word in step.words]
        if not (named := _named(words, step.program)):
            continue
        job, length = named
        alone = len(workers) == 1
        if job == "other" and alone and verdicts.shows_tests(event):
            job = "test"
        filtered = _is_filtered(step, inner)
        verdict = verdicts.verdict(event, job, decisive=step.decisive, alone=alone, filtered=filtered)
        if not verdict:
            continue
        start = [*_preparation(step, inner, root), *_runner(step, steps, root)]
        typed = [_quoted(word, bare) for word, bare in zip(words, step.bare, strict=True)]
        parts, kept, general, filling = _forms(typed[length:], job)
        command, pattern = (
            line if form is not None and _is_fit(line := " ".join([*start, *typed[:length], *form])) else ""
            for form in (kept, general)
        )
        if (command or pattern) and not (job == "install" and filling):
            name = [step.program, *(word for word in words[1:length] if word not in ("run", "--")), *parts]
            task = [word for word in name[1:] if word[:1] != "-"] or name
            tool = Tool((step.folder or "")[len(root) + 1 :], " ".join(name), job, " ".join(task))
            is_timed = alone and all(each.program != "sleep" for each in inner)
            seconds = (event.duration_ms or event.elapsed_ms or 0) // 1000 if is_timed else 0
            yield (
                tool,
                Use(event.session_or_day, event.id, event.ts, verdict, command, pattern, filling, seconds),
            )


def _is_plain(step: Step) -> bool:
    """Whether a step stands by itself: it is in no loop, reads no script, and does not just ask for help."""
    simple = step.simple
    runs_text = step.program in programs.INTERPRETERS and (step.words[1:2] or ["-"])[0].startswith("-")
    return not (simple.document or simple.words[0] in _CONTROL or runs_text or programs.asks_for_help(step))


def _named(words: list[str], program: str) -> tuple[str, int] | None:
    """A command's job and how many of its words name it, or None if it is no job of a project."""
    job, length = jobs.named_job(words)
    if not job:
        length = next((at for at, word in enumerate(words) if at and not _WORD.fullmatch(word)), len(words))
        length = max(length, 2) if program in programs.INTERPRETERS else length
    if not re.fullmatch(r"[\w.-]+", program) or jobs.is_general([program, *words[1:length]], job):
        return None
    return job or "other", length


def _forms(words: list[str], job: str) -> tuple[list[str], list[str] | None, list[str] | None, str]:
    """Read the words after a job's name.

    Returns the parts of a monorepo that they name, the words to keep, the same with placeholders, and what
    those stand for. A form that does not apply is None.
    """
    kept: list[str] = []
    parts, general, filling, is_lasting = [], [], [], True
    for at, (previous, word) in enumerate(pairwise(["", *words])):
        is_display = _DISPLAY.fullmatch(word) or _DISPLAY_VALUE.fullmatch(f"{previous} {word}")
        if job != "other" and is_display and not (word == "-x" and job != "test"):
            continue
        before = kept[-1] if kept else ""
        kept.append(word)
        if _is_a_part(before, word):
            parts.append(word)
            general.append(word)
        elif not _is_a_setting(before, word, words[at + 1 :]) and (
            placeholder := _placeholder(before, word, job)
        ):
            is_lasting &= placeholder in ("<path>", "<target>")
            filling.append(word)
            general += [] if general[-1:] == [placeholder] else [placeholder]
        else:
            general.append(word)
    is_clear = filling and (job == "test" or "<target>" not in general)  # A target may be a subcommand.
    return parts, kept if is_lasting else None, general if is_clear else None, " ".join(filling)


def _is_a_part(before: str, word: str) -> bool:
    """Whether a word names a project or package of a monorepo."""
    is_name = re.fullmatch(r"[\w@./-]+", word) and (
        _SETTINGS_FILE.fullmatch(word) or not _FILE.fullmatch(word)
    )
    return bool(_PROJECT_FILE.fullmatch(word) or (_NAMES_A_PART.fullmatch(before) and is_name))


def _is_a_setting(before: str, word: str, later: list[str]) -> bool:
    """Whether a word is an option's value, though it looks like a path: `--platform linux/amd64 web/`."""
    has_operand = any(each[:1] != "-" for each in later[:1])
    return has_operand and bool(re.fullmatch(r"--?\w+", before) and re.fullmatch(r"\w+/\w+", word))


def _placeholder(before: str, word: str, job: str) -> str:
    """What stands for a word that may differ next time, or "" if it is part of the command."""
    option, equals, _ = word.partition("=")
    if job == "test" and _SELECTS.fullmatch(option if equals and word[:1] == "-" else before):
        return f"{option}=<name>" if equals and word[:1] == "-" else "<name>"
    is_value = before[:1] == "-" and before != "--" and "=" not in before
    if word[:1] == "-" or (equals and word[:1] not in "'\"") or (is_value and _SETTINGS_FILE.fullmatch(word)):
        return ""
    if before in ("--repo", "-R", "--config", "-o", "--output"):
        return ""
    if word.isdigit():
        return "<number>" if not is_value or len(word) > 5 else ""
    if _FILE.fullmatch(word.strip("'")):
        return "<file>"
    if "/" in word:
        return "" if word in ("./...", "//...") else "<path>"
    if " " in word and job == "test":
        return "<name>"
    return "" if is_value or word in (".", "--", "run", "all") else "<target>"


def _prepares(step: Step) -> bool:
    return _PREPARES.match(step.simple.text) is not None


def _preparation(step: Step, inner: list[Step], root: str) -> Iterator[str]:
    """The words of the commands before a step that set up its environment."""
    for earlier in filter(_prepares, inner[: inner.index(step)]):
        for word, bare in zip(earlier.simple.words, earlier.simple.bare, strict=True):
            is_path = earlier.folder != step.folder and re.fullmatch(r"[\w./-]*[/.][\w./-]+", word)
            yield _quoted(_relative((is_path and place(word, earlier.folder)) or word, step, root), bare)
        yield ";" if earlier.simple.text.startswith("$env:") else "&&"


def _runner(step: Step, steps: list[Step], root: str) -> Iterator[str]:
    """The variables and wrappers in front of a step, less those that only time it."""
    timers = [each for each in steps if each.simple is step.simple and each.program in _ONLY_TIMES]
    dropped = {at for each in timers for at in range(each.end - len(each.words), each.end)}
    for at in range(step.end - len(step.words)):
        if at not in dropped:
            yield _quoted(_relative(step.simple.words[at], step, root), step.simple.bare[at])


def _is_filtered(step: Step, inner: list[Step]) -> bool:
    following = inner[inner.index(step) + 1 :]
    for earlier, later in pairwise([step, *following]):
        if earlier.simple.after != "|":
            break
        if later.program not in _SHOWS_ALL:
            return True
    return bool(step.simple.files) and step.simple.after != "&"


def _relative(word: str, step: Step, root: str) -> str:
    """A word with a path inside the project written from the step's folder."""
    name, equals, value = word.rpartition("=")
    path = place(value, step.folder) if is_absolute(value) else None
    if not (path and step.folder and f"{path}/".startswith(f"{root}/")):
        return word
    relative = posixpath.relpath(f"/{path}", f"/{step.folder}")
    return name + equals + (f"./{relative}" if word == step.words[0] and "/" not in relative else relative)


def _quoted(word: str, bare: str) -> str:
    if QUOTED not in bare and word:
        return word
    name = match[0] if (match := re.match(r"(\$env:)?[\w-]+=", word)) else ""
    value = word.removeprefix(name)
    return name + (f'"{value}"' if "$" in value and '"' not in value else shlex.quote(value))


@lru_cache(maxsize=1024)
def _is_fit(command: str) -> bool:
    """Whether a command can be passed on: it is short and safe, and holds on any machine."""
    of_the_moment = r"\$(?!\{?(PATH|PWD|HOME)\b|env:\w+ ?=)|[`\n…]|REDACTED|\b[0-9a-f]{12,}\b"
    of_one_machine = r"""(^|[\s=:'"])(~|/(?!/)\w|[A-Za-z]:[/\\]|\$HOME\S*\.\w+"?(\s|$)|(\./)?te?mp/)"""
    return not (
        len(command) > _LONGEST
        or MASK in command
        or re.search(f"{of_the_moment}|{of_one_machine}", command)
        or jobs.reaches_out(command.split())
        or safety.objection(re.sub(r"<(\w+)>", r"\1", command))
    )
