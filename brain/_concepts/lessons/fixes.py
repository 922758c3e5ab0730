"""Whether a later call did the job that a failed one could not. No fix is better than a wrong one."""

import re

from msgspec import Struct

from brain._concepts.lessons import signs
from brain._concepts.lessons.blame import path_named
from brain._concepts.lessons.calls import Call
from brain._concepts.lessons.diagnosis import Diagnosis
from brain._concepts.lessons.fit import GOOD_ENOUGH, fit
from brain._concepts.lessons.reading import Output
from brain._senses import programs
from brain._senses.programs import head
from brain._senses.shapes import relative_paths
from brain._senses.shell import Step, place

_PREPARATION_FIT = 0.9
_NEED_A_FOLDER = ("project", "script", "module")
_PREPARES = re.compile(
    r"\b(add$|allow|build|chmod|ci|generate|init|install|login|migrate|restore|rm|start|sync|trust|up)\b"
)
# A tool that offers one of these has found something wrong with the work, not with the call.
_OVERRIDES = {"--fix", "--write", "--update", "--apply", "-D"}
_SETS_UP_THE_SHELL = {"source", ".", "export", "eval", "nvm", "conda"}


class Fix(Struct, frozen=True):
    text: str
    step: Step
    fit: float  # From 0 to 1: how plainly it is the same job.
    moved: bool = False  # The same thing was done from another folder, or by its full path.
    setting: str = ""  # The same thing was done with this in place, such as `uv run` or `.venv/bin`.
    prepares: bool = False  # The same thing was done after this step.
    added: tuple[str, ...] = ()  # What the failed step lacked.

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
            text = programs.shown(step, 60)
            return Fix(f"cd {step.folder} && {text}" if elsewhere else text, step, 1, moved=True)
    new = _new_steps(failed, ran)
    fits = [(fit(found, step), step) for step in new]
    if 0 < len(new) <= 2 and fits[0][0] and _took_its_place(failed, found.step, later, new[0]):
        fits.append((GOOD_ENOUGH, new[0]))
    best, step = max(fits, key=lambda pair: (pair[0], pair[1].end), default=(0, found.step))
    if best < GOOD_ENOUGH:
        return None
    return Fix(
        programs.shown(step), step, best, setting=_setting(found.step, step), added=_added(found.step, step)
    )


def first(preparation: Step, retry: Step) -> Fix:
    before = programs.shown(preparation, 60)
    setting = (
        before.removesuffix("/activate").split()[-1] if preparation.program in _SETS_UP_THE_SHELL else ""
    )
    again = " ".join([retry.words[0], *head(retry).split()[1:]])
    return Fix(f"{before} && {again}", preparation, _PREPARATION_FIT, setting=setting, prepares=True)


def _added(blamed: Step, step: Step) -> tuple[str, ...]:
    """What a fix put in front of a step, such as `uv` or `PYTHONPATH=`, or else what it gave it besides."""
    front = step.simple.words[0]
    if front not in (blamed.simple.words[0], step.program) and step.program == blamed.program:
        return ("".join(front.partition("=")[:2]),)
    ours = {word.partition("=")[0] for word in blamed.simple.words}
    new = [name for word in step.simple.words[1:] if (name := word.partition("=")[0]) not in {*ours, ""}]
    options = [word for word in new if word.startswith("-")]
    return tuple(options[:3] or (new[:1] if set(blamed.words) < set(step.words) else ()))


def mended(found: Diagnosis, fix: Fix) -> bool:
    """Whether it was more likely the work that was at fault than the call."""
    checked = programs.checks(found.step) and programs.judges_code(found.step, found.output.text)
    same = programs.same_job(found.step, fix.step) and not (fix.moved or fix.setting)
    return found.kind == "unexplained" and (checked or same or _overrides(fix))


def completes(found: Diagnosis, fix: Fix) -> bool:
    """Whether a fix is the same call with something that it lacked, so that the call was at fault."""
    blamed, text = found.step, found.output.text
    supplied = [word.rstrip("=") for word in fix.added if word.startswith("-") or fix.setting]
    if fix.step.program != blamed.program or not supplied or _overrides(fix):
        return False
    if not set(supplied).isdisjoint(re.findall(r"[\w.-]*\w", text)):
        return True  # The error asked for it.
    about_the_work = programs.judges_code(blamed, text) or blamed.program in programs.HANDLERS
    return found.kind == "unexplained" and set(blamed.words) <= set(fix.step.words) and not about_the_work


def _overrides(fix: Fix) -> bool:
    return not _OVERRIDES.isdisjoint(fix.added)


def _setting(blamed: Step, step: Step) -> str:
    """The runner, variable or program's folder that a step is run with, if nothing else sets it apart."""
    interpreters = {step.program, blamed.program} <= programs.INTERPRETERS
    if step.words[1:] != blamed.words[1:] or not (interpreters or step.program == blamed.program):
        return ""
    front = step.simple.words[0]
    return (
        ""
        if front == blamed.simple.words[0]
        else step.runner or ("=" in front and front) or front.rpartition("/")[0]
    )


def retried(steps: list[Step], later: Call) -> Step | None:
    """The step of a later call that is the same as one of these, and worked."""
    tried = [(step.simple.words, step.simple.bare, step.folder) for step in steps]
    same = [step for step in later.steps if (step.simple.words, step.simple.bare, step.folder) in tried]
    return next((step for step in reversed(same) if later.passed and _ran(step, later)), None)


def preparation(failed: Call, retry: Step, calls: list[Call]) -> tuple[Step, str] | None:
    """The step among some calls that let a failed one work unchanged, and what it removed, if anything."""
    output = Output(failed.event.output)
    lacked = output.shows(signs.LACKING) or (failed.diagnosis and failed.diagnosis.kind != "unexplained")
    steps = _new_steps(failed, [step for call in calls if call.event.ok for step in call.steps])
    for step in reversed([step for step in steps if _prepares(step)]):
        if step.program != "rm" and lacked:
            return step, ""
        path = (place(step.words[-1], step.folder) or "").partition(f"{retry.folder}/")[2]
        target = "/".join(path.split("/")[:2])
        if step.program == "rm" and len(target) > 3 and target in output.text:
            return step, target
    return None


def _prepares(step: Step) -> bool:
    return step.program in _SETS_UP_THE_SHELL or (
        step.program != "git" and bool(_PREPARES.search(head(step)))
    )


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
    if found.kind == "unexplained":
        return step.words == blamed.words and step.folder != blamed.folder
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


def _took_its_place(failed: Call, blamed: Step, later: Call, step: Step) -> bool:
    """Whether two pipelines differ in this one step."""
    ours = [
        other.words for other in failed.steps if other.simple is not blamed.simple and other.program != "cd"
    ]
    theirs = [other.words for other in later.steps]
    return step.simple.before == blamed.simple.before == "|" and all(words in theirs for words in ours)
