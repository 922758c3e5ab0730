"""Whether a command did its job, judged by the call's outcome and output.

A pipe hides a failure, and a right command fails when the code is wrong, so the outcome alone does not tell.
"""

import re
from typing import Literal

from brain._store.event import Event

# `reported`: it ran, and found fault with the code. `broken`: it could not do its job.
Verdict = Literal["worked", "reported", "broken"]

_COULD_NOT_RUN = re.compile(
    r"command not found|: not found|is not recognized|no such (file|command|task|target|package)"
    r"|(unknown|unrecognized|unexpected|invalid|illegal) (sub)?(command|option|flag|argument|task|target)"
    r"|missing script|no rule to make|no module named|^usage:|no tests? (ran|files? found|found)"
    r"|(script|task|command|recipe|target|project)\b.{0,60}(not (be )?found|does not exist)"
    r"|none of the selected|no projects? matched|(could not|cannot|can't) (find|open|locate)"
    r"|does not contain|no matches found|connection refused|econnrefused",
    re.MULTILINE,
)
_TEST_COUNTS = re.compile(
    r"(?<![\w.:#-])[1-9]\d* (tests? )?(pass(ed|ing)?|fail(ed|ing|ures?)?)\b"
    r"|\b[1-9]\d* (tests?|examples?|runs?|specs?), \d"
    r"|\b(passed|tests run): +[1-9]|\bran [1-9]\d* tests?|^(--- (pass|fail)|ok \s*\S+\t|fail\t\S+\t)"
    r"|\btests? (pass|completed)|\d+ out of \d+ tests?",
    re.MULTILINE,
)
_FINDINGS = re.compile(r"\.\w{1,6}[:(]\d+[:,)]|\b[1-9]\d* (errors?|problems?|issues?|offenses?)\b")
_CI_STATES = re.compile(r"\t(pass|fail|pending)\t|completed with|\bjobs\b")
_TROUBLE = re.compile(
    r"(?<!\b0 )(?<!\bno )(?<![\w/.-])(errors?|err|fatal|fail(ed|ure|s)?|panic|exception|traceback|denied"
    r"|cannot|unable|aborted|not found|not set|missing|must|requires?|exit (code|status) [1-9])"
    r"\b(?!: +0|[/.-]\w)"
)
_UNFINISHED = re.compile(r"in (the )?background|timed out|still running")
_WENT_OUT = re.compile(r"\b(deploy(ed|ing)|publish(ed|ing)|upload(ed|ing)|pushed|released|deleted|dropped)\b")


def verdict(event: Event, job: str, *, decisive: bool, alone: bool, filtered: bool) -> Verdict | None:
    """How one command of a call went, or None if that cannot be told.

    It is `decisive` if its failure would have failed the call, `alone` if no other command can have
    written the output, and `filtered` if a pipe or a file may have swallowed its errors.
    """
    output = event.output.lower()
    if event.ok is None or (job == "other" and _WENT_OUT.search(output)):
        return None
    if "command timed out" in output or (
        _UNFINISHED.search(output[:300]) and not _TEST_COUNTS.search(output)
    ):
        return "worked" if job in ("start", "ci") and event.ok and not _TROUBLE.search(output) else None
    if event.ok and decisive:
        return "worked"
    if job == "test" and _TEST_COUNTS.search(output) and (alone or not _COULD_NOT_RUN.search(output)):
        return "worked"
    if job == "ci" and _CI_STATES.search(output):
        return "worked"
    if _COULD_NOT_RUN.search(output) and not _FINDINGS.search(output):
        return "broken" if alone else None
    if event.ok and not _TROUBLE.search(output):
        return None if filtered or job == "other" else "worked"
    return "reported" if alone and job not in ("test", "start") and _FINDINGS.search(output) else None


def shows_tests(event: Event) -> bool:
    """Whether a call's output counts tests, whatever its command is called. "Step 3 failed" does not."""
    counts = _TEST_COUNTS.finditer(event.output.lower())
    return any(not re.fullmatch(r"\d+ failed", each[0]) for each in counts)
