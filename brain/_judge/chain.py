"""The user's models, taken in order and kept within their caps and pauses."""

import time
from collections import Counter
from datetime import timedelta
from typing import Any, Protocol

from brain._core.brain import OpenBrain
from brain._core.question import A, Question
from brain._judge.choice import Endpoint, JudgeConfig, Judges
from brain._judge.errors import BadReplyError, BusyError, NoCreditError, UnavailableError
from brain._judge.usage import Pause, ledger
from brain._senses.errors import InputError, warn

NO_CREDIT_PAUSE = timedelta(minutes=30)
OTHER_PAUSE = timedelta(minutes=5)
RETRIES = 2
MOST_BAD_IN_A_ROW = 5
LONGEST_WAIT = 10  # Seconds. A judge that asks for longer is paused instead.


class Judge(Protocol):
    def reply(self, prompt: str, schema: dict[str, Any]) -> str:
        """The model's raw reply to a prompt. Raises a JudgeError."""


class NoJudgeLeftError(Exception):
    """Every judge is paused, or a cap is reached. The message says which."""


class JudgeChain:
    """Puts one pass of questions to the first judge that is not paused, within the caps on calls."""

    def __init__(self, brain: OpenBrain, judges: Judges) -> None:
        self._brain, self._judges = brain, judges
        self._started: dict[JudgeConfig, Judge] = {}
        self._bad_in_a_row: Counter[JudgeConfig] = Counter()
        self._calls = 0

    def ask(self, question: Question[A]) -> tuple[A, str]:
        """A checked answer, and the name of the judge that gave it.

        Raises BadReplyError for an unusable answer, and NoJudgeLeftError if no judge may be asked.
        """
        for choice in self._judges.in_order:
            if choice.key in ledger(self._brain).pauses:
                continue
            try:
                answer = question.read(self._reply(choice, question))
            except (InputError, BadReplyError) as error:
                self._bad_in_a_row[choice] += 1
                if self._bad_in_a_row[choice] == MOST_BAD_IN_A_ROW:
                    self._pause(choice, UnavailableError(f"{MOST_BAD_IN_A_ROW} unusable answers in a row"))
                raise BadReplyError(str(error)) from None
            except UnavailableError as error:
                self._pause(choice, error)
            else:
                self._bad_in_a_row[choice] = 0
                return answer, choice.name
        raise NoJudgeLeftError("the judge is paused")

    def _reply(self, choice: JudgeConfig, question: Question[A]) -> str:
        if choice not in self._started:
            self._started[choice] = _start(choice)
        retries = RETRIES
        while True:
            self._count_call()
            try:
                return self._started[choice].reply(question.prompt, question.schema)
            except BusyError as error:
                if not retries or error.wait > LONGEST_WAIT:
                    raise
                retries -= 1
                time.sleep(error.wait)

    def _count_call(self) -> None:
        """Count a call, or raise NoJudgeLeftError at a cap.

        It is counted before it is made, so that a crash cannot spend more than the cap.
        """
        if self._calls >= self._judges.calls_per_pass:
            raise NoJudgeLeftError(f"a pass may make {self._judges.calls_per_pass} calls")
        with self._brain.store.locked():
            spent = ledger(self._brain)
            if spent.today >= self._judges.calls_per_day:
                raise NoJudgeLeftError(f"a day may have {self._judges.calls_per_day} calls")
            spent.today, spent.total = spent.today + 1, spent.total + 1
            spent.save(self._brain)
        self._calls += 1

    def _pause(self, choice: JudgeConfig, error: UnavailableError) -> None:
        length = NO_CREDIT_PAUSE if isinstance(error, NoCreditError) else OTHER_PAUSE
        if isinstance(error, BusyError):
            length = max(length, timedelta(seconds=error.wait))
        with self._brain.store.locked():
            spent = ledger(self._brain)
            spent.pauses[choice.key] = Pause(choice.name, self._brain.now() + length, str(error))
            spent.save(self._brain)
        minutes = length // timedelta(minutes=1)
        warn(f"The judge {choice.name} is paused for {minutes} minutes: {error}")


def _start(choice: JudgeConfig) -> Judge:
    from brain._judge.command import CommandJudge
    from brain._judge.endpoint import EndpointJudge

    if choice.url:
        return EndpointJudge(Endpoint(choice.url, choice.model, choice.key_env, choice.timeout))
    return CommandJudge(choice)
