"""`brain doctor`."""

import os
from collections.abc import Iterator

from brain import Machine
from brain._app.doctor import Finding
from brain._senses import clock, find, projects
from brain._senses.text import ago
from cortex._command import NO, OK, Result, command, named_brain, open_brain
from cortex._output import styled
from cortex._show import bold, columns, dim


@command("doctor", example="brain doctor", opens=False)
def main() -> Result:
    """Say whether it is working, and how to cure what is not.

    It looks at the brain, each host's hooks and when they last fired, recent hook errors, the last tick
    and the extras. After `brain setup` it also looks at every other host and project on this machine, from
    any folder. Exits 1 if there is a problem.
    """
    is_named = named_brain() or os.environ.get("BRAIN_ROOT")
    if is_named or find.find_brain(os.getcwd()) or not projects.is_set_up():
        brain = open_brain()
        findings = brain.hosts.doctor() + Machine().doctor(apart_from=brain.path)
    else:
        findings = [Finding("brain", True, _why_none(os.getcwd())), *Machine().doctor()]
    lines = columns(row for finding in findings for row in _rows(finding))
    return Result(findings, lines, OK if all(finding.ok for finding in findings) else NO)


def _why_none(folder: str) -> str:
    if find.is_excluded(folder):
        return "none here: the folder is excluded"
    return "none here until the first session" if projects.may_be(folder) else "none here: this is no project"


def _rows(finding: Finding) -> Iterator[tuple[str, str, str]]:
    verdict = styled("ok", "green") if finding.ok else styled("problem", "red")
    yield verdict, bold(finding.subject), finding.text
    for line in columns((name, ago(when, clock.now())) for name, when in finding.times.items()):
        yield "", "", dim(f"  {line}")
    if finding.cure:
        yield "", "", f"Cure: {finding.cure}"


if __name__ == "__main__":
    main()
