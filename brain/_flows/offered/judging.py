"""The user's model, if there is one, as a part of tick and of status."""

from collections.abc import Iterator

from brain._judge.ledger import ledger
from brain._senses.text import count
from brain._store.mind import Mind
from brain._store.offer import Gauge, Offer, Stage, Step


def _consult(mind: Mind) -> None:
    from brain._judge.choice import chosen

    if judges := chosen():
        from brain._flows.judging import consulting

        consulting.consult(mind, judges)


def _status(mind: Mind) -> Iterator[Gauge]:
    spent = ledger(mind)
    if spent.total or spent.pauses:
        pauses = list(spent.pauses.values())
        parts = [f"{count(spent.today, 'model call')} today, {spent.total:,} in all"]
        parts += [f"{each.judge} is paused until {each.until:%H:%M} UTC ({each.reason})" for each in pauses]
        yield Gauge("judge", "; ".join(parts), {"today": spent.today, "total": spent.total, "paused": pauses})


OFFER = Offer(steps=(Step("judge", Stage.JUDGE, _consult, slow=True),), status=_status)
