"""Finds the step of a later call that did the job of a failed one, and scores how plainly it did."""

import re
from difflib import SequenceMatcher
from itertools import pairwise

from msgspec import Struct

from brain._features.lessons.calls import Call
from brain._features.lessons.error_patterns import (
    HIDDEN_FAILURE,
    NO_ANSWER,
    NOT_READY,
    TEST_REPORT,
    TRANSIENT,
)
from brain._features.lessons.kinds.common import LEAST_SCORE, SAME_PURPOSE_SCORE, follows_cd
from brain._features.lessons.kinds.usage import UNEXPLAINED, option_named
from brain._features.lessons.mistake import SETS_UP_THE_SHELL, Diagnosis
from brain._senses.shell import programs
from brain._senses.shell.parser import Step, place
from brain._senses.shell.programs import head

_PREPARATION_SCORE = 0.9
_CONCEIVABLE_SCORE = 0.01  # 0 is for a step that is ruled out.
_PREPARES = re.compile(
    r"\b(add$|allow|build|chmod|ci|generate|init|install|login|migrate|restore|rm|start|sync|trust|up)\b"
)
# A tool that offers one of these has found something wrong with the work, not with the call.
_MENDS_WORK = {"--fix", "--write", "--update", "--apply", "-D"}
PYTHON_ENVIRONMENT = "python environment"  # One setting, in whichever of these ways it is entered.
_PYTHON_ENVIRONMENT = re.compile(r"^(uv|poetry|pdm|pipenv|hatch|conda) run|env[/\\](bin|Scripts)[/\\]")
# Folders that hold what tools made, so that removing something from one is not dodging a check.
_LEFTOVERS = re.compile(
    r"(.*/)?(te?mp(/[\w.-]+)?|\.?(\w*cache\w*|venv|next|turbo)|build|dist|obj|out|target|node_modules)(?=/|$)"
)
_OFFERS = r"did you mean|similar|perhaps|renamed|replaced|in favou?r of|\b(?:use|try)\b"
_ASKS = r"\b(?:run|pass|set|add|specify)\b"


class Fix(Struct, frozen=True):
    """A step that did the job of a failed one."""

    text: str
    step: Step
    score: float  # From 0 to 1: how plainly it is the same job.
    moved: bool = False  # The same thing was done from another folder, or by its full path.
    setting: str = ""  # The same thing was done with this in place, such as `uv run` or `.venv/bin`.
    prepares: bool = False  # The same thing was done after this step.
    added: tuple[str, ...] = ()  # What the failed step lacked.

    @property
    def command(self) -> str:
        """In full. Its text is cut short for reading, and may begin with a step that sets it up."""
        before = [] if self.prepares else self.text.split(" && ")[:-1]
        return " && ".join([*before, self.step.simple.text])

    @property
    def approach(self) -> str:
        """What it has in common with any other fix of its sort: the folder, or the command."""
        return f"{self.step.folder} " if self.moved else head(self.step)


def find_replacement(found: Diagnosis, later: Call) -> Fix | None:
    """The step of a later call that stands in for the one to blame."""
    blamed, worked = found.step, [step for step in later.steps if did_its_job(step, later)]
    for step in worked:
        if found.kind.is_moved and found.kind.is_moved(found, step, later.steps):
            elsewhere = step.folder and (step.folder != blamed.folder or follows_cd(step, later.steps))
            text = programs.shown(step, 60)
            if found.kind.blames == "verb":  # The folder is the fix, whatever the script was given.
                text = "".join(text.partition(f" {found.word}")[:2])
            return Fix(f"cd {step.folder} && {text}" if elsewhere else text, step, 1, moved=True)
    new = _new_steps(found.steps, worked)
    scores = [(_score(found, step), step) for step in new]
    if 0 < len(new) <= 2 and scores[0][0] and _swapped_in_pipeline(found, later, new[0]):
        scores.append((LEAST_SCORE, new[0]))
    best, step = max(scores, key=lambda pair: (pair[0], pair[1].end), default=(0, blamed))
    if best < LEAST_SCORE:
        return None
    return Fix(programs.shown(step), step, best, setting=setting_of(blamed, step), added=_added(blamed, step))


def find_retry(steps: list[Step], later: Call) -> Step | None:
    """The step of a later call that is the same as one of these, and worked."""
    tried = [(step.simple.words, step.simple.bare, step.folder) for step in steps]
    same = [step for step in later.steps if (step.simple.words, step.simple.bare, step.folder) in tried]
    return next((step for step in reversed(same) if later.passed and did_its_job(step, later)), None)


def find_preparation(failed: Call, retry: Step, calls: list[Call]) -> tuple[Fix, str] | None:
    """The step among some calls that let a failed one work unchanged, and what it removed, if anything."""
    output = failed.output
    silent = not output.lines and bool(programs.local_server(retry))  # As `curl -s` is.
    unanswered, found = silent or output.shows(NO_ANSWER), failed.diagnosis
    lacked = unanswered or output.shows(NOT_READY) or (found and not found.kind.correctable)
    ran = [step for call in calls if call.event.ok for step in call.steps if step.is_innermost]
    steps = _new_steps(failed.steps, ran[: ran.index(retry)] if retry in ran else ran)
    for step in steps:
        asked_for = " " in head(step) and suggested(output.text, tuple(head(step).split()))
        if asked_for and not programs.only_looks(step) and step.program != "git":
            return _prepared(step, retry), ""
    likely = [step for step in reversed(steps) if prepares(step, unanswered=False)]
    for step in likely or [step for step in steps if prepares(step, unanswered)][:1]:
        if step.program != "rm" and lacked:
            return _prepared(step, retry), ""
        path = (place(step.words[-1], step.folder) or "").partition(f"{retry.folder}/")[2]
        leftover = _LEFTOVERS.match(path) if step.program == "rm" else None
        if leftover and leftover[0] in output.text and not output.shows(TRANSIENT):
            return _prepared(step, retry), leftover[0]
    return None


def suggested(error: str, words: tuple[str, ...], instead: bool = False) -> bool:
    """Whether an error advises these words: in place of others, as "did you mean" does, or also besides."""
    advice = re.split(r"(?im)^\s*usage:", error)[0]
    cue = _OFFERS if instead and "instead" not in advice else f"{_OFFERS}|{_ASKS}"
    names = {word.partition("=")[0] for word in words}
    passages = re.findall(rf"(?is)(?:{cue})(?=(.{{0,90}}))", advice) if names else []
    return any(names <= set(re.findall(r"[\w.:/@-]*\w", each)) for each in passages)


def work_was_at_fault(found: Diagnosis, fix: Fix) -> bool:
    """Whether it was more likely the work that was wrong than the call."""
    checked = programs.is_checker(found.step) and programs.reports_code_problem(found.step, found.output.text)
    same = programs.same_job(found.step, fix.step) and not (fix.moved or fix.setting)
    return found.kind is UNEXPLAINED and (checked or same or not _MENDS_WORK.isdisjoint(fix.added))


def sets_up_the_shell(step: Step) -> bool:
    return step.program in SETS_UP_THE_SHELL or step.words[1:2] in (["use"], ["activate"])


def prepares(step: Step, unanswered: bool) -> bool:
    """Whether a step may be what another needed. A service can be started by a program of any name."""
    if step.program in SETS_UP_THE_SHELL:
        return True
    if step.program == "git" or programs.only_looks(step):
        return False
    return unanswered or bool(_PREPARES.search(" ".join([head(step), *programs.operands(step)[:1]])))


def _prepared(step: Step, retry: Step) -> Fix:
    before = programs.shown(step, 60)
    again = " ".join(filter(None, [retry.words[0], *head(retry).split()[1:], programs.local_server(retry)]))
    setting = before.split()[-1] if step.program in SETS_UP_THE_SHELL else ""
    setting = PYTHON_ENVIRONMENT if setting and "activate" in before else setting
    joint = "&" if step.simple.after == "&" else "&&"
    return Fix(f"{before} {joint} {again}", step, _PREPARATION_SCORE, setting=setting, prepares=True)


def _added(blamed: Step, step: Step) -> tuple[str, ...]:
    """What a fix put in front of a step, such as `uv` or `PYTHONPATH=`, or else what it gave it besides."""
    front = step.simple.words[0]
    if front not in (blamed.simple.words[0], step.program) and step.program == blamed.program:
        return ("".join(front.partition("=")[:2]),)
    ours = {word.partition("=")[0] for word in blamed.simple.words}
    new = [name for word in step.simple.words[1:] if (name := word.partition("=")[0]) not in {*ours, ""}]
    options = [word for word in new if word.startswith("-")]
    return tuple(options[:3] or (new[:1] if set(blamed.words) < set(step.words) else ()))


def setting_of(blamed: Step, step: Step) -> str:
    """The environment, runner or variable that a step is run with, if little else sets it apart."""
    ours = [blamed.program, *blamed.simple.words[blamed.end :][:1]]  # As `python -m` runs `pytest`.
    same = step.program in ours or {step.program, blamed.program} <= programs.INTERPRETERS
    front = step.simple.words[0]
    if not same or front == blamed.simple.words[0]:
        return ""
    if (
        _in_python_environment(step)
        and not _in_python_environment(blamed)
        and "--with" not in step.simple.words
    ):
        return PYTHON_ENVIRONMENT
    if step.words[1:] != blamed.words[1:]:
        return ""
    runner = "" if step.runner == blamed.runner else step.runner
    return runner or (front if "=" in front else front.rpartition("/")[0])


def _in_python_environment(step: Step) -> bool:
    return _PYTHON_ENVIRONMENT.search(f"{step.runner} {step.simple.words[0]} {step.words[0]}") is not None


def did_its_job(step: Step, call: Call) -> bool:
    """Whether a step worked. For a test or a linter, finding fault is working."""
    if call.event.ok:
        return call.passed and (step.decisive or not call.output.shows(HIDDEN_FAILURE))
    if not programs.is_checker(step) or step is not programs.main_steps(call.steps)[0]:
        return False
    found = call.diagnosis
    return found.kind is UNEXPLAINED if found else call.output.shows(TEST_REPORT)


def _new_steps(failed: list[Step], steps: list[Step]) -> list[Step]:
    old = [(step.simple.words, step.simple.bare) for step in failed]
    return [
        each for each in steps if (each.simple.words, each.simple.bare) not in old and each.program != "cd"
    ]


def _swapped_in_pipeline(found: Diagnosis, later: Call, step: Step) -> bool:
    """Whether two pipelines differ in this one step."""
    blamed, theirs = found.step.simple, [other.words for other in later.steps]
    ours = [other.words for other in found.steps if other.simple is not blamed and other.program != "cd"]
    return step.simple.before == blamed.before == "|" and all(words in theirs for words in ours)


def _score(found: Diagnosis, step: Step) -> float:
    """From 0 to 1: the words that two steps share, and how much of what the first worked on is kept."""
    if not _may_replace(found, step):
        return 0
    blamed = found.step
    if (step.words, step.simple.document) == (blamed.words, blamed.simple.document):
        return 1  # Only its quoting or its setting differs.
    if step.words[2:] == blamed.words and step.words[1] in ("run", "exec"):
        return 1  # Only a runner that we do not know was put in front.
    new = tuple(word for word in step.words if word not in blamed.words)
    if (
        step.program == blamed.program
        and found.word not in step.words
        and suggested(found.output.text, new, instead=True)
    ):
        return 1
    ours, theirs = (_pieces([*each.simple.words, each.simple.document]) for each in (blamed, step))
    theirs = {piece if piece in ours else _respelled(piece, [blamed.program, found.word]) for piece in theirs}
    shared = 2 * len(ours & theirs) / (len(ours) + len(theirs) or 1)
    targets = _pieces(_targets(found))
    kept = len(targets & theirs) / len(targets) if targets else shared
    related = blamed.program in theirs or step.runner or step.program in programs.READ_ONLY_PROGRAMS
    if found.kind.blames == "verb" and found.word not in theirs:
        by_words = shared - 0.25 if programs.operands(blamed) else 0
    elif theirs < ours and kept == 1:
        by_words = 1  # Only something was left out.
    else:
        by_words = (shared + kept) / 2 if related or step.words[1:] == blamed.words[1:] else shared * kept
    by_kind = found.kind.score_fix(found, step, kept) if found.kind.score_fix else 0
    return max(by_words, by_kind, _score_purpose(found, step, kept), _CONCEIVABLE_SCORE)


def _score_purpose(found: Diagnosis, step: Step, kept: float) -> float:
    """Scores a step that shares few words but the same purpose, as `npx tsc` and `npm run typecheck` do."""
    blamed = found.step
    ours, theirs = programs.purpose(blamed), programs.purpose(step)
    if theirs == "all checks" and programs.is_checker(blamed) and step.program == blamed.program:
        theirs = ours  # As `make check` does for `make test`.
    same = found.kind.any_tool_fixes and ours and ours == theirs
    return SAME_PURPOSE_SCORE if same and (kept >= 0.5 or not programs.operands(blamed)) else 0


def _may_replace(found: Diagnosis, step: Step) -> bool:
    blamed, kind = found.step, found.kind
    if programs.asks_for_help(step) or step.simple.substituted or step.program in ("pwd", "export"):
        return False
    if kind.only_fixes:
        return kind.only_fixes(found, step)
    if (
        step.program in programs.READ_ONLY_PROGRAMS | programs.FILE_HANDLERS
        and step.program not in blamed.simple.words
    ):
        return step.program in programs.READ_ONLY_PROGRAMS and blamed.program in programs.READERS
    if programs.only_looks(step) and not programs.only_looks(blamed) and kind.blames != "verb":
        return step.program in programs.READ_ONLY_PROGRAMS  # It was wrapped in what failed.
    if programs.purpose(step) == "install" != programs.purpose(blamed):
        return False
    if kind is UNEXPLAINED and not _pieces(programs.operands(blamed)[-1:]) <= _pieces(step.words):
        return False  # With no cause known, only what it worked on ties it to the failure.
    return not (kind.repeats and kind.repeats(found, step))


def _targets(found: Diagnosis) -> list[str]:
    """What the blamed step was meant to work on. The value of a refused option goes with the option."""
    blamed, operands = found.step, programs.operands(found.step)
    if wrapped := blamed.simple.words[blamed.end :]:
        return [word for word in wrapped if not word.startswith("-")]
    flag = option_named(blamed, found.word) if found.kind.blames == "option" else None
    values = [word for previous, word in pairwise(blamed.words) if previous == flag]
    return [word for word in operands if word not in values] or operands or head(blamed).split()[1:][-1:]


def _pieces(words: list[str]) -> set[str]:
    return {piece.rstrip("/.").rpartition("/")[2] for word in words for piece in word.split()[:40]}


def _respelled(piece: str, names: list[str]) -> str:
    """The name that a piece is a variant of, as `python3` is of `python`, or else the piece itself."""
    for name in names:
        if {piece, name} == {"main", "master"}:
            return name
        short, long = sorted((piece[:40], name[:40]), key=len)
        alike = SequenceMatcher(None, short, long)
        if len(short) > 2 and (
            long.startswith(short)
            or long[1:] == short
            or (alike.real_quick_ratio() >= 0.75 and alike.ratio() >= 0.75)
        ):
            return name
    return piece
