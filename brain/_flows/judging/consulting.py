"""One pass of the waiting questions before the user's model."""

from collections.abc import Sequence
from contextlib import suppress

from brain._flows.judging import docket, guidelines
from brain._flows.judging.docket import Docket, StaleError
from brain._flows.judging.matter import Topic
from brain._flows.offered.drafting import draft_if_due
from brain._judge.choice import Judges
from brain._judge.panel import NoJudgeLeftError, Panel
from brain._judge.trouble import BadReplyError
from brain._senses.errors import InputError, warn
from brain._store.mind import Mind

MOST_FAILURES = 2  # After these, a question is left to the calling agent.


def consult(mind: Mind, judges: Judges, topics: Sequence[Topic] = docket.TOPICS) -> None:
    """Caps and pauses end a pass quietly: `status` shows them, and the questions keep."""
    panel, tried = Panel(mind, judges), set[str]()
    with docket.opened(mind) as cases, suppress(NoJudgeLeftError):
        if _put(panel, cases, topics, tried):
            # Answers bring new statements, and set old ones free.
            draft_if_due(mind)
            _put(panel, cases, guidelines.TOPICS, tried)


def _put(panel: Panel, cases: Docket, topics: Sequence[Topic], tried: set[str]) -> int:
    """Returns how many answers took effect."""
    applied = 0
    for case in cases.waiting(topics):
        question = case.matter.question
        if question.id in tried or cases.failures(case) >= MOST_FAILURES:
            continue
        tried.add(question.id)
        try:
            answer, name = panel.ask(question)
            cases.apply(case, answer, f"judge:{name}")
            applied += 1
        except StaleError:
            continue  # It comes again with its new evidence.
        except (BadReplyError, InputError) as error:
            cases.note_failure(case)
            message = f"The judge's answer to {question.kind} question {question.id} changed nothing: {error}"
            warn(message)
    return applied
