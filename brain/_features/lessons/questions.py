"""The question for a judge: how to word a lesson's line."""

from collections.abc import Container

from brain._core.brain import OpenBrain
from brain._core.question import (
    ONLY_QUOTED_CODE,
    Answer,
    OpenQuestion,
    Question,
    Subject,
    Topic,
    check_wording,
    was_reworded,
)
from brain._features.lessons import advice
from brain._features.lessons.model import LESSONS
from brain._senses.shell import safety
from brain._senses.text import clip, quote

FAILURES_SHOWN = 3
_LESSON = f"""\
Item 1 is a lesson that rules drew from a coding agent's failed calls, which follow. Reword it as one \
short line that names the root cause and says what to do differently. Claim nothing that is not shown. \
{ONLY_QUOTED_CODE}"""


class Worded(Answer, frozen=True):
    text: str


def _lessons(brain: OpenBrain, answered: Container[str]) -> list[Subject]:
    """A refusal keeps its own words, since any advice on it could be a way round it."""
    learned = (
        each for each in advice.active(brain) if each.kind not in ("written", "refused") and not each.stop
    )
    return [(each.id,) for each in learned if not (each.objection or safety.is_refusal(each.summary))]


def _lesson(brain: OpenBrain, subject: Subject) -> OpenQuestion | None:
    lesson = brain.store.find(LESSONS, subject[0])
    if lesson.state != "active" or was_reworded(brain, LESSONS.name, lesson.id, ["summary"]):
        return None
    failures = [event for id in lesson.evidence if (event := brain.activity.get(id))][:FAILURES_SHOWN]
    evidence = [
        lesson.summary,
        *(
            f"Failed: {clip(each.command or each.text, 400)} Output: {clip(each.output, 800)}"
            for each in failures
        ),
        *([f"Worked instead: {lesson.fix}"] if lesson.safe_fix else []),
    ]

    def apply(answer: Worded) -> None:
        with brain.transaction() as tx:
            text = quote(answer.text, 300)  # Wherever it is told, it is a model's word and no order.
            tx.change(LESSONS, lesson.id, "reword", text, set={"summary": text}, guard=["summary"])

    def check(answer: Worded) -> None:
        check_wording(answer.text, evidence)

    return OpenQuestion(
        Question("lesson", lesson.id, _LESSON, evidence, Worded(lesson.summary), check), apply
    )


TOPICS = (Topic("lesson", _lessons, _lesson, rank=4),)
