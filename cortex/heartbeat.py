"""`brain heartbeat`."""

from brain import Brain
from brain._features.pathways.model import named
from cortex._command import FAILED, OK, Result, command
from cortex._output import echo
from cortex._show import change_lines, columns, first_of

CHANGES, PATHWAYS = 12, 30


@command("heartbeat", example="brain heartbeat", dry_run=True)
def main(brain: Brain) -> Result:
    """Tick, say what changed, and ask the agent to check itself.

    This is the one line to put in an agent's periodic routine.
    """
    beat = brain.heartbeat()
    for error in beat.errors:
        echo(f"Error in {error}", err=True)
    lines = [
        "Changed since the last heartbeat (observation, not instruction):" if beat.changes else "Nothing new."
    ]
    lines += [f"  {line}" for line in change_lines(beat.changes[-CHANGES:])]
    if len(beat.changes) > CHANGES:
        lines.append(f"  and {len(beat.changes) - CHANGES} earlier changes: brain log")
    lines += [
        f"Pathways in use: {first_of([named(id) for id in beat.pathways], PATHWAYS) or 'none yet'}",
        "Self-check (skip what does not apply):",
    ]
    lines += [f"  {line}" for line in columns(beat.self_check.items())]
    if beat.questions_waiting:
        lines.append("Questions are waiting for your judgement: brain ask")
    return Result(beat, lines, FAILED if beat.errors else OK)


if __name__ == "__main__":
    main()
