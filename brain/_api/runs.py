"""`brain.runs`."""

from collections.abc import Callable

from brain._api.namespace import Namespace
from brain._flows.work.commands import Command
from brain._flows.work.running import Run, run


class Runs(Namespace):
    def start(
        self,
        agent: Command | None = None,
        *,
        check: Command | None = None,
        fallback: Command | None = None,
        if_pulse: bool = False,
        reset: bool = False,
        progress: Callable[[str], object] = lambda line: None,
    ) -> Run:
        """Work through the accepted tasks until none is ready or a breaker trips.

        A command is a list of words, or one string that is split as a shell would split it.
        """
        commands = {"agent": agent, "fallback": fallback, "check": check}
        return run(self._mind, commands, if_pulse=if_pulse, reset=reset, progress=progress)
