"""Finds error patterns in a tool's output, and holds the patterns that belong to no kind of mistake.

Patterns are separated by ` | ` or a line end. Case and quotation marks are ignored. `{}` is the word
complained of, `#` is a count above 0, `…` is any text, and `^` and `$` are the ends of a line.
"""

import re
from collections.abc import Collection, Iterator
from functools import cache, cached_property
from itertools import chain, filterfalse, islice

from msgspec import Struct

from brain._senses.shell.safety import without_unsafe_advice
from brain._senses.text import quote

# A tool that ran and reported on the code.
TEST_REPORT = """
    --- fail | ^failed …:: | assertionerror | assertion failed | test result: | tests run: | ^tests:
    ^ran…tests | # failure | # failures | runs,…assertions | short test summary | failing tests: | failures!
    failed!…passed: | ^not ok | ^test files | passed in | =…failed in | ^(fail) | # failed
    failed to solve: | # failing | executed…tests, with | files were modified by this hook
"""

# The call was right and the world was in the way. It teaches nothing, however often it happens.
TRANSIENT = """
    timed out | timeout | connection refused | connection reset | could not resolve host | temporary failure
    rate limit | service unavailable | bad gateway | econnreset | index.lock | conflict ( | [rejected]
    nothing to commit | no changes added | would be overwritten | already exists | unstaged changes
    already in use | already allocated | no space left | failed to connect | network is unreachable
    merge conflict | unmerged | not mergeable | eaddrinuse | temporarily unavailable | no checks reported
    no stash entries | no pull requests found | no such process | is now empty | in progress
    is locked | another process | another git process | could not acquire | waiting for…lock | lock is held
    .lock: file exists | resource busy | text file busy | too many requests | try again later
    status code 500 | status code 502 | status code 503 | error: 500 | error: 502 | error: 503 | (500) | (503)
    http 500 | http 502 | http 503 | internal server error
    unexpected eof | early eof | tls handshake | recv failure | network error | nxdomain | rate exceeded
"""

# The call never ran to its own end.
INTERRUPTED = """
    user doesnt want to | user rejected | rejected by user | interrupted by user | cancelled by user
    user cancelled | sibling tool call errored | cancelled: parallel tool call | aborted by user
    needs approval | requires approval | requested permissions to | user denied
"""

# Something that the call relies on was not there yet.
NOT_READY = """
    connection refused | econnrefused | cannot find | no such file | no such table | does not exist
    not found | no module named | not running
"""

# A service that the call relies on did not answer.
NO_ANSWER = """
    connection refused | econnrefused | not running | cannot connect | could not connect | couldnt connect
    failed to connect | unable to connect | cant connect | cant reach | actively refused | daemon running
    connection to…refused | server running | err_connection_refused | no servers available
"""

# In the output of a call whose status was hidden, reason to doubt that it worked.
HIDDEN_FAILURE = "^error: | ^fatal: | ^usage: | ^traceback | no such file | (http 4 | ^npm error"

# The host let go of the call before it ended, so its success says nothing.
IN_BACKGROUND = "^command running in background | moved to the background"

ZSH_PREFIXES = ("zsh:", "(eval):")

_MAX_LINE = 300
_QUOTES = re.compile("['\"`‘’“”]")
_NOISE = re.compile(
    r"</?tool_use_error>|^\S+ hook error: (\[[^]]*\]: )?|^[│>] |^\}"
    r"|^\(eval\):(\w+:)?\d+: |^\S*sh: (line )?\d+: "
)
# This and `_BOILERPLATE` are slow to compile, and a briefing needs neither.
_COMPLAINT = (
    r"(?i)error|fatal|n't |cannot|unable|invalid|undefined|denied|must|not |\bno |crash|require|unknown|refus"
    r"|expected|missing"
)
_EXCEPTION = re.compile(r"(E +)?[\w.:]*(Error|Exception)\b[^:]{0,30}: \S")
# What hosts, task runners and runtimes print around any failure, and the source lines that they show.
_BOILERPLATE = (
    r"(?i)exit(ed)? (with )?(code|status)|non-?zero|command failed|task failed|build fail"
    r"|complete log|elifecycle"
    r"|make(\[\d\])?: \*\*\* \[|^npm (error|err!) (code|path|command|workspace|location|lifecycle)|no output"
    r"|for more (information|details)|^traceback|^node(:internal|\.js v)|\b(throw|raise) "
    r"|^(at |file \"|[$#] )|\W(skipped|passed)$|^\W?(hint|help|note|warn(ing)?)\b|^npm warn"
    r"|(following (issues?|errors?)|an error):|execution failed for|error occurred while executing"
    r"|\berrors?[=:] ?\d+( |$)|^\W*(\w+\W+)?(error|fail\w*)?\W*$"
)
_ECHOED = re.compile(r"> (Task |[^A-Z])")  # A script, task or source line. Gradle's reasons are sentences.
# What the shell's own start-up files print before every call.
_START_UP = re.compile(r"(?m)^\S*/(shell-snapshots/\S+|\.(\w+rc|\w*profile|zshenv|zlogin)):.*\n?")
_TIME = re.compile(r"\d{4}[/-]\d\d[/-]\d\d[ T]\d\d:\d\d:\S+ ")
_LONG_PATH = re.compile(
    r"""(?<![^\s'"(])(?:~|[A-Z]:)?(?:[/\\][^\s/\\'"]+){3,}[/\\]([^\s/\\'"]+[/\\][^\s/\\'"]+)"""
)
_A_PATH = r"\S*(/|\.\w+[:(])\S*"
_WORD = re.compile(r"\w+")
_WILDCARDS = {
    "{}": r"(?<![^\s(])(\S+)",
    "#": r"(?<![\w.])[1-9]\d*",
    "…": ".{0,120}?",
    "^": r"^\s*",
    "$": r"\s*$",
}
_WILDCARD = re.compile(r"(\{\}|#|…|\^|\$)")


class Match(Struct, frozen=True):
    pattern: str
    line: str
    word: str  # What the line complains of.


class Output:
    """Text to look for patterns in."""

    def __init__(self, text: str) -> None:
        self.text = _START_UP.sub("", text) if ": " in text else text
        self._words = set(_WORD.findall(self.text.lower().replace("'", "").replace("’", "")))

    @cached_property
    def lines(self) -> list[str]:
        return [line.strip()[:_MAX_LINE] for line in self.text.splitlines() if line.strip()]

    @cached_property
    def _unquoted(self) -> list[str]:
        return [_QUOTES.sub("", line) for line in self.lines]

    @cached_property
    def complaint(self) -> str:
        """The line that best says what went wrong, or "" if none does."""
        return next(self._complaints(), "")

    def agrees_with(self, other: "Output", operands: Collection[str]) -> bool:
        """Whether two outputs begin with the same complaint, in whatever file, or else the same words."""
        ours, theirs = (each._gist(operands) for each in (self, other))
        return ours == theirs or bool(ours & theirs)

    def _gist(self, operands: Collection[str]) -> set[str]:
        lines = [*islice(self._complaints(), 2)] or [*islice(filterfalse(_is_boilerplate, self.lines), 1)]
        given = [rf"\b{re.escape(word)}\b" for word in sorted(operands, key=len, reverse=True) if word]
        return {signature(re.sub("|".join([_A_PATH, *given]), "", line)) for line in lines}

    def _complaints(self) -> Iterator[str]:
        raised = filter(_EXCEPTION.match, reversed(self.lines)) if "Traceback" in self.text else ()
        return filterfalse(_is_boilerplate, chain(raised, filter(re.compile(_COMPLAINT).search, self.lines)))

    @property
    def as_reason(self) -> str:
        """A colon and the complaint in quotes, or else the only line that says anything, if there is one."""
        said = [self.complaint] if self.complaint else [*filterfalse(_is_boilerplate, self.lines)]
        text = quoted(said[0]) if len(said) == 1 else ""
        return f": {text}" if text.strip('"') else ""

    def shows(self, patterns: str) -> bool:
        return next(self.find(patterns), None) is not None

    def find(self, patterns: str) -> Iterator[Match]:
        """Each line that shows one of the patterns."""
        # Comparing words first spares compiling hundreds of patterns that cannot match.
        for words, pattern in () if _longest_words(patterns).isdisjoint(self._words) else _parsed(patterns):
            if words <= self._words:
                for line, unquoted in zip(self.lines, self._unquoted, strict=True):
                    if found := _compiled(pattern).search(unquoted):
                        yield Match(pattern, line, _trimmed(found[1]) if found.groups() else "")


def quoted(line: str, limit: int = 100) -> str:
    """An error as a lesson quotes it: without the shell's prefix, or a hint at how to get round a guard."""
    short = _LONG_PATH.sub(r"…/\1", _TIME.sub("", _NOISE.sub("", line)))
    return quote(without_unsafe_advice(short).rstrip(". "), limit)


def signature(line: str, operands: Collection[str] = ()) -> str:
    """An error less what varies from one occurrence to the next: numbers, folders, and what it was given."""
    given = {_last_part(word) for word in operands}
    words = (
        word for word in map(_last_part, _NOISE.sub("", line).split()) if word.strip("'\"`:,.") not in given
    )
    return re.sub(r"\b[0-9a-f]{7,}\b|\d+", "0", " ".join(words))[:120]


def _is_boilerplate(line: str) -> bool:
    return _ECHOED.match(line) is not None or re.search(_BOILERPLATE, _NOISE.sub("", line)) is not None


def _last_part(path: str) -> str:
    return re.split(r"[/\\]", path.rstrip("/"))[-1].lower()


def _trimmed(word: str) -> str:
    word = word.rstrip(",:;")
    return word[:-1] if word.endswith(".") and not word.endswith("..") else word


@cache
def _parsed(patterns: str) -> list[tuple[frozenset[str], str]]:
    each = (pattern.strip() for line in patterns.splitlines() for pattern in line.split(" | "))
    return [(frozenset(_WORD.findall(pattern)), pattern) for pattern in each if pattern]


@cache
def _longest_words(patterns: str) -> frozenset[str]:
    return frozenset(max(words, key=len) for words, _ in _parsed(patterns))


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    pieces = (_WILDCARDS.get(piece) or re.escape(piece) for piece in _WILDCARD.split(pattern))
    return re.compile("".join(pieces), re.IGNORECASE)
