"""Whether a later call did the job that a failed one could not. No fix is better than a wrong one."""

import re
from difflib import SequenceMatcher
from itertools import pairwise

from msgspec import Struct

from brain._concepts.lessons import signs
from brain._concepts.lessons.calls import Call
from brain._concepts.lessons.diagnosis import Diagnosis, option_named, path_named
from brain._concepts.lessons.reading import Output
from brain._senses import programs
from brain._senses.programs import head
from brain._senses.shapes import relative_paths
from brain._senses.shell import Step, place

GOOD_ENOUGH = 0.55
_PREPARATION_FIT = 0.9
_NEED_A_FOLDER = ("project", "script", "module")
_PREPARES = re.compile(
    r"\b(rm|install|ci|sync|up|start|generate|migrate|build|restore|trust|allow|chmod|source|login|init|kill)\b"
)


class Fix(Struct, frozen=True):
    text: str
    step: Step
    fit: float  # From 0 to 1: how plainly it is the same job.
    moved: bool = False  # The same thing was done from another folder, or by its full path.

    @property
    def way(self) -> str:
        """What it has in common with any other fix of its sort."""
        return f"{self.step.folder} " if self.moved else head(self.step)


def replacement(failed: Call, found: Diagnosis, later: Call) -> Fix | None:
    """The step of a later call that stands in for the one to blame."""
    ran = [step for step in later.steps if _ran(step, later)]
    for step in ran:
        if _moved(failed, found, later, step):
            elsewhere = step.folder and (step.folder != found.step.folder or _after_cd(step, later))
            return Fix(
                f"cd {step.folder} && " * bool(elsewhere) + programs.shown(step, 60), step, 1, moved=True
            )
    new = _new_steps(failed, ran)
    fits = [(_fit(found, step), step) for step in new if _may_replace(found, step)]
    if fits and len(new) <= 2 and _took_its_place(failed, found.step, later, new[0]):
        fits.append((GOOD_ENOUGH, new[0]))
    fit, step = max(fits, key=lambda pair: pair[0], default=(0, found.step))
    return Fix(programs.shown(step), step, fit) if fit >= GOOD_ENOUGH else None


def first(preparation: Step, retry: Step) -> Fix:
    return Fix(f"{programs.shown(preparation, 60)} && {head(retry)}", preparation, _PREPARATION_FIT)


def changes_only_the_setting(blamed: Step, step: Step) -> bool:
    """Whether a step is the same as another but for its folder, its variables or what runs it."""
    same = (step.program, step.words[1:]) == (blamed.program, blamed.words[1:])
    return same and (step.folder, step.simple.words) != (blamed.folder, blamed.simple.words)


def retried(steps: list[Step], later: Call) -> Step | None:
    """The step of a later call that is the same as one of these, and worked."""
    same = [
        other
        for other in later.steps
        for step in steps
        if (other.simple.words, other.folder) == (step.simple.words, step.folder)
    ]
    return next((step for step in reversed(same) if later.passed and _ran(step, later)), None)


def preparation(failed: Call, retry: Step, calls: list[Call]) -> tuple[Step, str] | None:
    """The step among some calls that let a failed one work unchanged, and what it removed, if anything."""
    output = Output(failed.event.output)
    lacked = output.shows(signs.LACKING) or (failed.diagnosis and failed.diagnosis.kind != "unexplained")
    steps = _new_steps(failed, [step for call in calls if call.event.ok for step in call.steps])
    for step in reversed([step for step in steps if _PREPARES.search(head(step))]):
        if step.program != "rm" and lacked:
            return step, ""
        path = (place(step.words[-1], step.folder) or "").partition(f"{retry.folder}/")[2]
        target = "/".join(path.split("/")[:2])
        if step.program == "rm" and len(target) > 3 and target in output.text:
            return step, target
    return None


def _ran(step: Step, call: Call) -> bool:
    """Whether a step did its job. For a test or a linter, finding fault is doing its job."""
    if call.event.ok:
        return call.passed and (step.decisive or not Output(call.event.output).shows(signs.TROUBLE))
    if not programs.checks(step) or step is not programs.workers(call.steps)[0]:
        return False
    return (
        call.diagnosis.kind == "unexplained"
        if call.diagnosis
        else Output(call.event.output).shows(signs.REPORT)
    )


def _new_steps(failed: Call, steps: list[Step]) -> list[Step]:
    known = [(step.simple.words, step.simple.bare) for step in failed.steps]
    return [
        step for step in steps if (step.simple.words, step.simple.bare) not in known and step.program != "cd"
    ]


def _after_cd(step: Step, call: Call) -> bool:
    return any(other.program == "cd" for other in call.steps[: call.steps.index(step)])


def _moved(failed: Call, found: Diagnosis, later: Call, step: Step) -> bool:
    blamed = found.step
    if found.kind in _NEED_A_FOLDER:
        went = step.folder != blamed.folder or (_after_cd(step, later) and not _after_cd(blamed, failed))
        return went and step.words == blamed.words
    if found.kind == "path" and blamed.program == "cd" and relative_paths(blamed):
        purpose = failed.steps[failed.steps.index(blamed) + 1 :][:1]
        if any(step.words == each.words and step.folder != each.folder for each in purpose):
            return True
    given = path_named(blamed, found.word) if found.kind == "path" else None
    path = (given or "").removeprefix("./").rstrip("/")
    if path not in (each.rstrip("/") for each in relative_paths(blamed)) or step.program != blamed.program:
        return False
    if step.program == "cd" and step is not later.steps[-1]:
        return False  # What it was for will show whether it was the right place.
    places = {place(word, step.folder) for word in step.words} - {None, place(path, blamed.folder)}
    return any(there and there.endswith(f"/{path}") for there in places)


def _may_replace(found: Diagnosis, step: Step) -> bool:
    blamed = found.step
    if programs.asks(step) or step.simple.substituted or step.program in ("pwd", "export"):
        return False
    if found.kind in ("glob", "equals"):
        return step.words == blamed.words or (found.kind, step.program) == ("glob", "find")
    if step.program in programs.LOOKERS | programs.HANDLERS and step.program not in blamed.words:
        return step.program in programs.LOOKERS and blamed.program in programs.LOOKERS | programs.VIEWERS
    if programs.installs(step) and not programs.installs(blamed):
        return False
    if found.kind == "option" and step.program == blamed.program:
        return option_named(step, found.word) is None
    return True


def _fit(found: Diagnosis, step: Step) -> float:
    """How many words two commands share, and how much of what the first worked on the second does too."""
    blamed = found.step
    ours, theirs = (_pieces([*each.simple.words, each.simple.document]) for each in (blamed, step))
    theirs = {_respelled(piece, [blamed.program, found.word]) for piece in theirs}
    shared = 2 * len(ours & theirs) / (len(ours) + len(theirs) or 1)
    targets = _pieces(_targets(found))
    if found.kind in ("script", "subcommand") and found.word not in theirs:
        return shared - 0.25 if programs.operands(blamed) else 0
    kept = len(targets & theirs) / len(targets) if targets else shared
    if theirs < ours and kept == 1:
        return 1  # Only something was left out.
    related = blamed.program in theirs or step.runner or step.program in programs.LOOKERS
    if not related and step.words[1:] != blamed.words[1:]:
        return shared * kept
    return (shared + kept) / 2


def _targets(found: Diagnosis) -> list[str]:
    """What the blamed step was meant to work on. The value of a refused option goes with the option."""
    blamed, operands = found.step, programs.operands(found.step)
    flag = option_named(blamed, found.word) if found.kind == "option" else None
    values = [word for previous, word in pairwise(blamed.words) if previous == flag]
    return [word for word in operands if word not in values] or operands or head(blamed).split()[1:][-1:]


def _pieces(words: list[str]) -> set[str]:
    return {piece.rstrip("/.").rpartition("/")[2] for word in words for piece in word.split()[:40]}


def _respelled(piece: str, names: list[str]) -> str:
    """Takes `python3` for `python`, and `test:unit` for `test`."""
    for name in names:
        short, long = sorted((piece[:40], name[:40]), key=len)
        if len(short) > 2 and (short in long or SequenceMatcher(None, short, long).ratio() >= 0.75):
            return name
    return piece


def _took_its_place(failed: Call, blamed: Step, later: Call, step: Step) -> bool:
    """Whether two pipelines differ in this one step."""
    ours = [
        other.words for other in failed.steps if other.simple is not blamed.simple and other.program != "cd"
    ]
    theirs = [other.words for other in later.steps]
    return step.simple.before == blamed.simple.before == "|" and all(words in theirs for words in ours)
