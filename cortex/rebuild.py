"""`brain rebuild`."""

from brain import Brain
from cortex._command import Result, command


@command("rebuild", example="brain rebuild")
def main(brain: Brain) -> Result:
    """Rewrite the index and the state files from the log.

    Hand edits are logged first, and a file that does not parse is left alone.
    """
    changed = brain.history.rebuild()
    return Result({"changed": changed}, [f"Rewrote {name}" for name in changed] or "The files match the log.")


if __name__ == "__main__":
    main()
