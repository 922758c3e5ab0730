"""Breakers: the limits that stop unattended work when it is going badly."""

from typing import Annotated

from brain._store.offer import Offer
from brain._store.settings import Settings, about


class RunSettings(Settings, frozen=True):
    section = "run"
    batch: Annotated[int, about("Tasks in one round, at most", least=1)] = 3
    rounds: Annotated[int, about("Rounds after which a session stops", least=1)] = 5
    failures: Annotated[int, about("A session stops at more failures than this")] = 8
    stop_minutes: Annotated[float, about("How long a tripped breaker holds", most=1e6)] = 30
    credit_minutes: Annotated[float, about("The pause when the provider reports no credit", most=1e6)] = 30
    task_minutes: Annotated[float, about("Time-out of the agent, and of the check", most=1e4)] = 30
    idle_minutes: Annotated[float, about("Time after which an interrupted session is over", most=1e6)] = 120
    person_minutes: Annotated[
        float, about("A person's session is active this long after it stirs", most=1e6)
    ] = 10
    proposals: Annotated[int, about("Tasks proposed for goals and loops that may wait at once")] = 3


OFFER = Offer(settings=(RunSettings,))
