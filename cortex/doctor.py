"""`brain doctor`."""

from collections.abc import Iterator

from brain import Brain
from brain._app.doctor import Finding
from brain._senses import clock
from cortex._command import NO, OK, Result, command
from cortex._output import styled
from cortex._show import ago, bold, columns, dim


@command("doctor", example="brain doctor")
def main(brain: Brain) -> Result:
    """Say whether it is working, and how to cure what is not.

    It looks at the brain, each host's hooks and when they last fired, recent hook errors, the last tick
    and the extras. Exits 1 if there is a problem.
    """
    findings = brain.hosts.doctor()
    lines = columns(row for finding in findings for row in _rows(finding))
    return Result(findings, lines, OK if all(finding.ok for finding in findings) else NO)


def _rows(finding: Finding) -> Iterator[tuple[str, str, str]]:
    verdict = styled("ok", "green") if finding.ok else styled("problem", "red")
    yield verdict, bold(finding.subject), finding.text
    for line in columns((name, ago(when, clock.now())) for name, when in finding.times.items()):
        yield "", "", dim(f"  {line}")
    if finding.cure:
        yield "", "", f"Cure: {finding.cure}"


if __name__ == "__main__":
    main()
