"""The programs that merely read, and which of their arguments are paths. An option not listed may write."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from brain._senses.repair.syntax import Command, Word

_DIGITS = "0123456789"
_SEARCH = "--color --count --fixed-strings --ignore-case --line-number --files-with-matches --max-count="
_GIT = (
    f"bpsuw{_DIGITS}",
    "nGLSU",
    "--all --cached --name-only --name-status --no-color --oneline --porcelain --short --staged --stat"
    " --follow --author= --diff-filter= --format= --grep= --since=",
)
# Each program's letters without a value, its letters with one, and its long options (`=` if with a value).
_OPTIONS = {
    "awk": ("", "F", ""),
    "cat": ("Abenstv", "", ""),
    "cd": ("", "", ""),
    "curl": ("fILSis", "Hm", "--fail --location --silent --header= --max-time="),
    "cut": ("s", "bcdf", ""),
    "diff": ("bqruw", "U", "--brief --exclude="),
    "du": ("achkms", "d", "--exclude= --max-depth="),
    "gh api": ("", "q", "--paginate --jq="),
    **dict.fromkeys(("git blame", "git diff", "git log", "git show", "git status"), _GIT),
    "grep": ("EFHILPRachilnoqrsvwx", "ABCem", f"{_SEARCH} --exclude= --exclude-dir= --include="),
    "head": (f"q{_DIGITS}", "cn", ""),
    "jq": ("Scers", "", ""),
    "ls": ("1AFRSadhlprt", "", "--color"),
    "nl": ("", "b", ""),
    "pwd": ("LP", "", ""),
    "rg": ("FHNSUcilnoquvw", "ABCegmt", f"{_SEARCH} --hidden --no-heading --glob= --type="),
    "sed": ("En", "", ""),
    "sort": ("Vfhnru", "kt", ""),
    "tail": (f"q{_DIGITS}", "cn", ""),
    "tr": ("cds", "", ""),
    "tree": ("adf", "ILP", ""),
    "uniq": ("cdiu", "", ""),
    "wc": ("clmw", "", ""),
}
# Other scripts can write files and run programs.
_SCRIPTS = {
    "awk": r"\{ ?print [$\w, ]+\}",
    "sed": r"\d+(,(\d+|\$))?p|s(?P<end>[/|#])((\\.|(?!(?P=end))[^\\\n])*(?P=end)){2}[gp]*",
}
# How many operands come before any path.
_TEXT_OPERANDS = dict.fromkeys(("awk", "curl", "gh api", "grep", "jq", "rg", "sed"), 1) | {"tr": 2}
_MOST_PATHS = {"cd": 1, "curl": 0, "gh api": 0, "uniq": 0}  # `uniq` writes to its second.
_FIND_FLAGS = {"(", ")", "-a", "-empty", "-not", "-o", "-or", "-print", "-prune"}
_FIND_TESTS = {"-iname", "-ipath", "-maxdepth", "-mindepth", "-mtime", "-name", "-path", "-size", "-type"}
_LOOK_HERE = {"du", "find", "ls", "pwd", "tree", "gh api"}


class Reading:
    """What is known of a command: whether it only reads and, if so, which of its words are paths."""

    def __init__(self, command: Command, program: str, paths: list[Word] | None) -> None:
        self.command, self.program, self.paths = command, program, paths or []
        self.only_reads = paths is not None

    @property
    def is_quiet(self) -> bool:
        """Whether it was told to say nothing of a missing file."""
        return self.program == "grep" and any(re.match(r"-\w*[qs]", w.value) for w in self.command.words)

    @property
    def looks_here(self) -> bool:
        """Whether it means the working folder, or may work whether or not its paths are there."""
        if not self.only_reads:
            return True
        if self.program.startswith("git "):  # A word that is no file's name may be a branch's.
            names = [path.value.rpartition("/")[2] for path in self.paths]
            is_lenient = self.program == "git status" or any(w.value == "--" for w in self.command.words)
            return is_lenient or not names or not all("." in name for name in names)
        searches = self.program in ("grep", "rg") and self.command.before != "|"
        return not self.paths and (searches or self.program in _LOOK_HERE)


def reading(command: Command) -> Reading:
    length = 2 if command.words[0].bare in ("gh", "git") else 1
    program, words = " ".join(word.bare for word in command.words[:length]), command.words[length:]
    if program in _OPTIONS:
        return Reading(command, program, _paths(program, words))
    return Reading(
        command, program, [] if program == "echo" else _find_paths(words) if program == "find" else None
    )


def _paths(program: str, words: list[Word]) -> list[Word] | None:
    operands: list[Word] = []
    texts, rest = _TEXT_OPERANDS.get(program, 0), iter(words)
    for word in rest:
        if word.value == "--":
            operands += rest
        elif not word.value.startswith("-"):
            operands.append(word)
        elif (option := _option(word.value, *_OPTIONS[program])) is None:
            return None
        else:
            name, takes_next = option
            if name == "e" and program in ("grep", "rg"):
                texts = 0
            if takes_next and next(rest, None) is None:
                return None
    if program in _SCRIPTS and not (operands and re.fullmatch(_SCRIPTS[program], operands[0].value)):
        return None
    return operands[texts:] if texts <= len(operands) <= texts + _MOST_PATHS.get(program, 1_000) else None


def _option(word: str, flags: str, valued: str, long: str) -> tuple[str, bool] | None:
    """The name of an option that takes a value, and whether that is the next word. None if it is unknown."""
    if word.startswith("--"):
        name, equals, _ = word.partition("=")
        if f"{name}=" in long.split():
            return name, not equals
        return ("", False) if name in long.split() else None
    rest = word[1:].lstrip(flags)
    if not rest:
        return ("", False) if word != "-" else None
    return (rest[0], len(rest) == 1) if rest[0] in valued else None


def _find_paths(words: list[Word]) -> list[Word] | None:
    end = next((at for at, word in enumerate(words) if word.value[:1] in ("-", "(", "!")), len(words))
    rest = iter(words[end:])
    for word in rest:
        if word.value not in _FIND_FLAGS and not (word.value in _FIND_TESTS and next(rest, None)):
            return None
    return words[:end]
