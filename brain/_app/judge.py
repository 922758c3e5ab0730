"""The user's model, if there is one, as a part of tick and of status."""

from collections.abc import Iterator

from brain._core.brain import OpenBrain
from brain._core.plugin import Gauge, Plugin, Stage, Step
from brain._judge.usage import ledger
from brain._senses.text import count


def _consult(brain: OpenBrain) -> None:
    from brain._judge.choice import configured_judges

    if judges := configured_judges():
        from brain._app import questions

        questions.consult(brain, judges)


def _status(brain: OpenBrain) -> Iterator[Gauge]:
    spent = ledger(brain)
    if spent.total or spent.pauses:
        pauses = list(spent.pauses.values())
        parts = [f"{count(spent.today, 'model call')} today, {spent.total:,} in all"]
        parts += [f"{each.judge} is paused until {each.until:%H:%M} UTC ({each.reason})" for each in pauses]
        yield Gauge("judge", "; ".join(parts), {"today": spent.today, "total": spent.total, "paused": pauses})


PLUGIN = Plugin(steps=(Step("judge", Stage.JUDGE, _consult, slow=True),), status=_status)
