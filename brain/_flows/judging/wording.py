"""Questions of wording: a lesson's line, and the latest reflection."""

import re
from collections.abc import Container, Sequence

from brain._concepts import reflections
from brain._concepts.lessons import advice
from brain._concepts.lessons.model import LESSONS
from brain._concepts.reflections import REFLECTIONS, Parts
from brain._flows.judging.matter import Matter, Subject, Topic
from brain._judge.question import Answer, Question, check_cited, check_line
from brain._senses import safety
from brain._senses.errors import InputError
from brain._senses.text import clip, quote
from brain._store.mind import Mind

FAILURES_SHOWN = 3
MOST_POINTS = 20

_CODE = "Put only what the evidence contains between backticks."
_LESSON = f"""\
Item 1 is a lesson that rules drew from a coding agent's failed calls, which follow. Reword it as one \
short line that names the root cause and says what to do differently. Claim nothing that is not shown. \
{_CODE}"""
_REFLECTION = f"""\
These are rough notes on a batch of an agent's work. Rewrite them as a few specific points: what worked, \
what failed, the root causes rather than the symptoms, and concrete adjustments for next time. Each \
point is one line, and cites in `evidence` the numbers of the notes that it rests on. {_CODE}"""
_PARTS = {"worked": "Worked", "failed": "Failed", "root_causes": "Root cause", "adjustments": "Next time"}


class Worded(Answer, frozen=True):
    text: str


class Point(Answer, frozen=True):
    text: str
    evidence: list[int]


class Reflected(Answer, frozen=True):
    worked: list[Point]
    failed: list[Point]
    root_causes: list[Point]
    adjustments: list[Point]


def _check_wording(text: str, evidence: Sequence[str]) -> None:
    """The agent will be told this, so a command in it must not be the judge's invention."""
    check_line("text", text)
    if safety.without_unsafe_advice(text) != text:
        raise InputError("The answer recommends a way round a check or a refusal.")
    known = " ".join(" ".join(evidence).split())
    for code in re.findall(r"`([^`]+)`", text):
        if code.strip() not in known:
            raise InputError(f"The answer quotes `{code}`, which is not in the evidence.")


def _was_reworded(mind: Mind, collection: str, id: str, fields: Sequence[str]) -> bool:
    """By a person or a judge, here or on another machine."""
    history = mind.store.mutations(collection=collection, target=id)
    return any(field in mutation.set for mutation in history if mutation.set for field in fields)


def _lessons(mind: Mind, answered: Container[str]) -> list[Subject]:
    """A refusal keeps its own words, since any advice on it could be a way round it."""
    learned = (
        each for each in advice.active(mind) if each.kind not in ("written", "refused") and not each.stop
    )
    return [(each.id,) for each in learned if not (each.objection or safety.is_refusal(each.summary))]


def _lesson(mind: Mind, subject: Subject) -> Matter | None:
    lesson = mind.store.find(LESSONS, subject[0])
    if lesson.state != "active" or _was_reworded(mind, LESSONS.name, lesson.id, ["summary"]):
        return None
    failures = [event for id in lesson.evidence if (event := mind.activity.get(id))][:FAILURES_SHOWN]
    evidence = [
        lesson.summary,
        *(
            f"Failed: {clip(each.command or each.text, 400)} Output: {clip(each.output, 800)}"
            for each in failures
        ),
        *([f"Worked instead: {lesson.fix}"] if lesson.safe_fix else []),
    ]

    def apply(answer: Worded) -> None:
        with mind.transaction() as tx:
            text = quote(answer.text, 300)  # Wherever it is told, it is a model's word and no order.
            tx.change(LESSONS, lesson.id, "reword", text, set={"summary": text}, guard=["summary"])

    def check(answer: Worded) -> None:
        _check_wording(answer.text, evidence)

    return Matter(Question("lesson", lesson.id, _LESSON, evidence, Worded(lesson.summary), check), apply)


def _latest(mind: Mind, answered: Container[str]) -> list[Subject]:
    """Only the latest is briefed, so only that one is worth a call."""
    return [(latest.id,)] if (latest := reflections.latest(mind)) else []


def _reflection(mind: Mind, subject: Subject) -> Matter | None:
    reflection = mind.store.find(REFLECTIONS, subject[0])
    is_rough = reflection.author == "rules" and not _was_reworded(
        mind, REFLECTIONS.name, reflection.id, [*_PARTS]
    )
    if not (is_rough and reflection.failed):
        return None
    notes = [(part, text) for part in _PARTS for text in getattr(reflection, part)]
    evidence = [f"{_PARTS[part]}: {text}" for part, text in notes]

    def check(answer: Reflected) -> None:
        if not answer.failed or any(len(getattr(answer, part)) > MOST_POINTS for part in _PARTS):
            raise InputError(f"A reflection must say what failed, in at most {MOST_POINTS} points a part.")
        for point in (point for part in _PARTS for point in getattr(answer, part)):
            _check_wording(point.text, evidence)
            check_cited(point.evidence, evidence)
            if not point.evidence:
                raise InputError("Each point must cite the evidence that it rests on.")

    def apply(answer: Reflected) -> None:
        texts = {part: tuple(point.text.strip() for point in getattr(answer, part)) for part in _PARTS}
        parts = Parts(
            **texts, loop_impact=reflection.loop_impact, confidence_delta=reflection.confidence_delta
        )
        reflections.reword(mind, reflection.id, parts, mind.store.actor)

    points = [[Point(text, [n]) for n, (of, text) in enumerate(notes, 1) if of == part] for part in _PARTS]
    return Matter(
        Question("reflection", reflection.id, _REFLECTION, evidence, Reflected(*points), check), apply
    )


TOPICS = (Topic("lesson", _lessons, _lesson), Topic("reflection", _latest, _reflection))
