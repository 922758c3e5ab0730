"""What a call's output says went wrong."""

import re

_LONGEST_LINE = 240
_MOST_ERRORS = 2

# Lines that only a failed run prints. They give a failure away when a pipe has hidden its status.
_VERDICT = re.compile(
    r"\n(?:\[[\w:-]{1,30}\] )?"
    r"(?:--- FAIL|FAIL(?:ED)?\b|ERROR\b|error(?:\[\w{1,9}\])?: |fatal: |panic: "
    r"|Traceback \(|npm (?:ERR!|error)|make: \*\*\*|Build FAILED|BUILD FAIL"
    r"| {0,8}[1-9]\d{0,5} (?:fail|Error\(s\)))"
)
_COMPILER_VERDICT = re.compile(r": error[ :]")
_ALL_PASSED = re.compile(r" 0 fail")
_TIMEOUT = re.compile(
    r"timed out|deadline exceeded|etimedout|timeout ?(?:error|exce|expired|after)|gateway time|: timeout"
)
_TIMEOUT_STATUS = 124
_COMPLAINT = re.compile(
    r"error|fail|fatal|panic|exception|denied|refused|not found|no such|cannot|can't|could not"
    r"|unable to|unknown|invalid|undefined|timed out|conflict|rejected|blocked"
)
_PREAMBLE = re.compile(
    r"^(?:\[[\w:-]{1,30}\] |<\w{1,30}>)?\s{0,20}(?P<place>\S{1,200}[:(]\d{1,6}[:,]\d{1,4}\)?: )?"
)
_CLOSING_TAG = re.compile(r"</\w{1,30}>$")
_CODE = re.compile(r"\b[A-Z]{1,4}\d{3,5}\b")  # Such as TS2345, which says more than the names beside it.
_HARMLESS = re.compile(r"\b(?:INFO|DEBUG|[Ww]arning|WARN(?:ING)?)\b")
_WORD = re.compile(r"[^\W\d][\w'-]{1,80}")
_PATH = re.compile(r"(?<!\S)[^\s/\\]{0,80}[/\\]\S*")
# A line of nothing but these says that something failed, and not what.
_BLAND = """
    at build code command compilation error errors exit exited fail failed failure failures fatal
    finished found in call last most recent non-zero npm occurred passed process run script some status
    task test tests the traceback with were while running checks applying fixes emitted skipped total
    duration ms warning warnings
"""
_BLAND_WORDS = frozenset(_BLAND.split())


def shows_failure(output: str) -> bool:
    """Whether the output has a line that only a failed run prints."""
    return bool(_VERDICT.search("\n" + output) or _COMPILER_VERDICT.search(output))


def shows_passing_tests(output: str) -> bool:
    return bool(_ALL_PASSED.search(output))


def timed_out(output: str, exit_code: int | None) -> bool:
    return exit_code == _TIMEOUT_STATUS or bool(_TIMEOUT.search(output.lower()))


def errors(output: str, action: str) -> dict[str, str]:
    """The first lines that name a fault, each under a key that leaves out paths and numbers."""
    found: dict[str, str] = {}
    for whole in output.splitlines():
        preamble = _PREAMBLE.match(whole)
        assert preamble  # Every part of it is optional.
        line = _CLOSING_TAG.sub("", whole[preamble.end() :][:_LONGEST_LINE])
        if not (preamble["place"] or _COMPLAINT.search(line.lower())) or _is_no_fault(whole, line):
            continue
        words = _WORD.findall(_PATH.sub(" ", line))[:8]
        telling = [word for word in words if word.lower() not in _BLAND_WORDS and word not in action]
        if len(telling) > 1 or any(len(word) > 12 for word in telling):
            code = _CODE.search(line)
            found.setdefault(code[0] if code else " ".join(words), line)
        if len(found) == _MOST_ERRORS:
            break
    return found


def _is_no_fault(whole: str, line: str) -> bool:
    return (
        bool(_HARMLESS.search(line))
        or "\t" in whole
        or "│" in whole
        or line.startswith(("$", "===", "--- PASS", "PASS", "ok ", "(pass)", "✓", "//"))
    )
