"""`brain verify`."""

import warnings

from brain import Brain
from brain._senses.text import count
from cortex._command import NO, OK, Result, command
from cortex._output import warn


@command("verify", example="brain verify")
def main(brain: Brain) -> Result:
    """Check the log's hashes, and that it replays to the files.

    Exits 1 if it does not.
    """
    with warnings.catch_warnings(record=True) as caught:
        verdict = brain.history.verify()
    for message in [*(str(each.message) for each in caught), *verdict.warnings]:
        if message not in verdict.problems:
            warn(message)
    sound = f"Sound: {count(verdict.mutations, 'mutation')}, replayed to {count(verdict.items, 'item')}."
    return Result(verdict, verdict.problems or sound, OK if verdict.ok else NO)


if __name__ == "__main__":
    main()
