"""How plainly one step does the job of another that failed."""

from difflib import SequenceMatcher
from itertools import pairwise

from brain._concepts.lessons.blame import option_named
from brain._concepts.lessons.diagnosis import Diagnosis
from brain._senses import programs
from brain._senses.programs import head
from brain._senses.shapes import SHAPES
from brain._senses.shell import Step
from brain._senses.triggers import parts

GOOD_ENOUGH = 0.55
_CONCEIVABLE = 0.01  # 0 is for a step that is ruled out.
_SAME_PURPOSE = 0.7
_NOT_THERE = ("program", "script", "subcommand", "needs", "executable", "setup")


def fit(found: Diagnosis, step: Step) -> float:
    """From 0 to 1: the words that the two share, and how much of what the first worked on is still there."""
    if not _may_replace(found, step):
        return 0
    blamed = found.step
    if (step.words, step.simple.document) == (blamed.words, blamed.simple.document):
        return 1  # Only its quoting or its setting differs.
    ours, theirs = (_pieces([*each.simple.words, each.simple.document]) for each in (blamed, step))
    theirs = {piece if piece in ours else _respelled(piece, [blamed.program, found.word]) for piece in theirs}
    shared = 2 * len(ours & theirs) / (len(ours) + len(theirs) or 1)
    targets = _pieces(_targets(found))
    kept = len(targets & theirs) / len(targets) if targets else shared
    related = blamed.program in theirs or step.runner or step.program in programs.LOOKERS
    if found.kind in ("script", "subcommand") and found.word not in theirs:
        by_words = shared - 0.25 if programs.operands(blamed) else 0
    elif theirs < ours and kept == 1:
        by_words = 1  # Only something was left out.
    else:
        by_words = (shared + kept) / 2 if related or step.words[1:] == blamed.words[1:] else shared * kept
    return max(by_words, _by_purpose(found, step, kept), _CONCEIVABLE)


def _by_purpose(found: Diagnosis, step: Step, kept: float) -> float:
    """Few words are shared when `npx tsc` stands in for `npm run typecheck`."""
    blamed = found.step
    if found.kind == "option":
        return GOOD_ENOUGH if head(step) == head(blamed) and kept >= 0.5 else 0
    if found.kind == "value" and found.word:
        rest = [word for word in blamed.words if found.word not in (word, *parts(word))]
        return _SAME_PURPOSE if set(rest) <= set(step.words) and set(blamed.words) - set(step.words) else 0
    if found.kind == "project" and set(blamed.words) < set(step.words):
        return 0 if SHAPES["implied-project"](step) else _SAME_PURPOSE  # As `make -C app` does for `make`.
    ours, theirs = programs.purpose(blamed), programs.purpose(step)
    if theirs == "all checks" and programs.checks(blamed) and step.program == blamed.program:
        theirs = ours  # As `make check` does for `make test`.
    same = found.kind in _NOT_THERE and ours and ours == theirs
    return _SAME_PURPOSE if same and (kept >= 0.5 or not programs.operands(blamed)) else 0


def _may_replace(found: Diagnosis, step: Step) -> bool:
    blamed = found.step
    if programs.asks(step) or step.simple.substituted or step.program in ("pwd", "export"):
        return False
    if found.kind in ("glob", "equals"):
        return step.words == blamed.words or (found.kind, step.program) == ("glob", "find")
    if step.program in programs.LOOKERS | programs.HANDLERS and step.program not in blamed.simple.words:
        return step.program in programs.LOOKERS and blamed.program in programs.LOOKERS | programs.VIEWERS
    if programs.purpose(step) == "install" != programs.purpose(blamed):
        return False
    if found.kind == "option" and step.program == blamed.program:
        return _position(step, found.word) != _position(blamed, found.word)
    return True


def _position(step: Step, word: str) -> tuple[str, str, bool] | None:
    """How an option is spelled, which subcommand is given it, and whether it is passed on behind `--`."""
    flag = option_named(step, word)
    return (flag, head(step, before=flag), "--" in step.words) if flag else None


def _targets(found: Diagnosis) -> list[str]:
    """What the blamed step was meant to work on. The value of a refused option goes with the option."""
    blamed, operands = found.step, programs.operands(found.step)
    if wrapped := blamed.simple.words[blamed.end :]:
        return [word for word in wrapped if not word.startswith("-")]
    flag = option_named(blamed, found.word) if found.kind == "option" else None
    values = [word for previous, word in pairwise(blamed.words) if previous == flag]
    return [word for word in operands if word not in values] or operands or head(blamed).split()[1:][-1:]


def _pieces(words: list[str]) -> set[str]:
    return {piece.rstrip("/.").rpartition("/")[2] for word in words for piece in word.split()[:40]}


def _respelled(piece: str, names: list[str]) -> str:
    """Takes `python3` for `python`, `test:unit` for `test`, and `main` for `master`."""
    for name in names:
        if {piece, name} == {"main", "master"}:
            return name
        short, long = sorted((piece[:40], name[:40]), key=len)
        alike = SequenceMatcher(None, short, long)
        if len(short) > 2 and (short in long or (alike.real_quick_ratio() >= 0.75 and alike.ratio() >= 0.75)):
            return name
    return piece
