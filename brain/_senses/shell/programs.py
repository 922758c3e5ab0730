"""What can be told about a step from its words alone."""

import re

from brain._senses.shell.lexer import OPAQUE, QUOTED
from brain._senses.shell.parser import Step, is_absolute
from brain._senses.text import one_line


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


# They look or print. Running one is no way of doing some other program's job.
READ_ONLY_PROGRAMS = _names("""
    [ [[ awk basename cat cd cut date diff dirname du echo egrep exit export false fd file find for grep
    head jq less ls nl od printf ps pwd read rg sed set sleep sort stat tail tee test tr tree true uniq wc
    xxd Get-ChildItem Get-Content Select-Object Select-String Write-Host Write-Output
""")
# With the viewers that can stand in for one of those.
READERS = READ_ONLY_PROGRAMS | _names("ack ag bat eza exa fdfind hexdump strings yq")
# They take any file as an argument, so sharing one with a failed call means nothing.
FILE_HANDLERS = _names("chmod code cp git mkdir mv nano open rm touch vi vim")
# The system's own, whose options differ between GNU, BSD and BusyBox.
SYSTEM_TOOLS = READ_ONLY_PROGRAMS | _names("base64 cp ln mktemp mv readlink realpath tar touch xargs")
INTERPRETERS = _names("bash node perl php pwsh py python python3 ruby sh zsh")

_WITHOUT_SUBCOMMANDS = READ_ONLY_PROGRAMS | _names("""
    base64 chmod cp curl eslint gcc java javac jest ln mkdir mktemp mv mypy mysql psql pytest readlink rm
    rspec rsync source sqlite3 ssh tar timeout touch tsc wget xargs xcodebuild .
""")
_LOOKUP_PROGRAMS = _names("Get-Command command hash man type where whereis which")
_LOOKING_VERBS = _names("""
    blame branch config describe diff doctor fetch get info inspect list log logs ls ls-files ps rev-parse
    show status view whoami
""")
_LOOKING_PROGRAMS = _names("env lsof nc netstat pg_isready pgrep printenv ss uname")
_ALWAYS_GROUPED = _names("aws az gcloud gh glab")
_DOTTED_VERBS = _names("inv invoke mix")  # Elsewhere, a word with a dot is a file.
_GROUPS = _names("compose config container env image mod pip remote run stash submodule tool worktree")
_FORCED_BY_F = _names("cp ln mv rm") | {
    *(f"git {verb}" for verb in _names("add branch checkout clean fetch mv pull push rm switch tag")),
    *(f"git worktree {verb}" for verb in ("add", "remove")),
    *("docker rm", "docker rmi", "docker image rm", "docker container rm", "npm install", "npm i"),
}
_OTHER_LONG_OPTIONS = {"git commit": {"-n": "--no-verify"}, "curl": {"-k": "--insecure"}}
_LONG_WORD = 40
_LONGEST_NAME = 60
_PURPOSES = {
    "install": r"^(?!git )\S+.* (install|add|i)$",
    "types": r"type|tsc|mypy|pyright",
    "lint": r"lint|clippy|ruff check|rubocop|flake8|biome| vet",
    "format": r"fmt|format|prettier|black|spotless",
    "test": r"test|spec|jest|mocha",
    "build": r"build|compile",
    "all checks": r"^(?!git |gh ).* (check|verify|validate)$",
}
_CHECKS = r"test|spec|lint|check|fmt|format|vet|clippy|tsc|mypy|ruff|rubocop|prettier|biome|black"
_ABOUT_A_LINE = r"\.\w{1,5}[:(]\d+[:,)]|\.\w{1,5} line \d+:|Traceback|SyntaxError"
_SHORT_COMPLAINT = 6  # Lines. A checker that refuses to start says less than one that has findings.
_VERB = r":?[A-Za-z][\w:-]{0,39}"
_BUILT_HERE = r"^\$|(?:^|/)(?:tmp|[Tt]emp|target|build|dist|out)/|^\./[\w-]+(?:\.exe)?$"


def head(step: Step, before: str | None = None) -> str:
    """The program and its subcommands, such as `git stash pop`, as far as the word `before`."""
    words = step.words[1 : step.words.index(before, 1) if before in step.words[1:] else None]
    if step.program in _WITHOUT_SUBCOMMANDS:
        return step.program
    if step.program in INTERPRETERS:
        script = words[0] if words and re.fullmatch(r"[\w./][\w./-]*", words[0]) else ""
        return f"{step.program} {script}".strip()
    while words[:1] in (["-C"], ["-c"], ["-n"], ["-f"], ["--filter"], ["--prefix"]):
        words = words[2:]
    words = [word for word in words if not word.startswith("+")]
    while words and words[0].startswith("-"):
        words = words[1:]
    depth = 2 if step.program in _ALWAYS_GROUPED or (words and words[0] in _GROUPS) else 1
    verbs = []
    for word in words[:depth]:
        if not re.fullmatch(_VERB, word.replace(".", ":") if step.program in _DOTTED_VERBS else word):
            break
        verbs.append(word)
    return " ".join([step.program, *verbs])


def flags(step: Step) -> list[str]:
    """A step's options, without their values."""
    return [word.partition("=")[0] for word in step.words[1:] if re.match(r"--?[A-Za-z]", word)]


def long_options(step: Step) -> dict[str, str]:
    """Short options that the program's manual gives as another spelling of a long one."""
    command = head(step)
    forced = command in _FORCED_BY_F or step.program in _FORCED_BY_F
    return ({"-f": "--force"} if forced else {}) | _OTHER_LONG_OPTIONS.get(command, {})


def bundles(word: str, letter: str) -> bool:
    """Whether a word holds a short option, as `-la` and `-a3` hold `a`."""
    if word[:1] != "-" or word[:2] == "--":
        return False
    if word[1:].isalpha():
        return letter in word and len(word) <= 5
    return word[1:2] == letter


def operands(step: Step) -> list[str]:
    """What a step works on: its words other than the program, subcommands and options."""
    verbs = head(step).split()[1:] if step.program not in INTERPRETERS else []
    pairs = zip(step.words, step.words[1:], strict=False)
    return [
        word
        for previous, word in pairs
        if not word.startswith("-") and word not in verbs and previous != "-C"
    ]


def short_operands(step: Step) -> list[str]:
    """The operands that are short enough to be typed again."""
    return [word for word in operands(step) if 0 < len(word) <= _LONGEST_NAME]


def inner_steps(steps: list[Step]) -> list[Step]:
    """The steps that are neither wrappers nor part of another's words, as one in `$(...)` is."""
    return [step for step in steps if step.is_innermost and not step.simple.substituted]


def main_steps(steps: list[Step]) -> list[Step]:
    """The steps that do the line's work: no wrappers, and read-only programs only if nothing else runs."""
    inner = [step for step in inner_steps(steps) if "=" not in step.words[0]]  # An assignment runs nothing.
    return [step for step in inner if step.program not in READ_ONLY_PROGRAMS] or [
        step for step in inner if step.program not in ("cd", "echo", "pwd")
    ]


def asks_for_help(step: Step) -> bool:
    """Whether a step only asks what is installed or how it is used."""
    questions = ("--help", "help", "--version", "-version", "version", "-V")
    return (
        step.program in _LOOKUP_PROGRAMS
        or step.words[1:] == ["-v"]
        or step.words[-1] == "-h"  # Before a value, it names a host.
        or any(w in questions for w in step.words[1:])
    )


def only_looks(step: Step) -> bool:
    """Whether a step reads or asks, and so changes nothing."""
    writes = "-i" in step.words and step.program == "sed"
    if writes or (step.program in ("cat", "echo", "printf") and set(step.simple.files) - {"/dev/null"}):
        return False
    reads = step.program in READERS | _LOOKING_PROGRAMS and step.program != "export"
    verbs = head(step).split()[1:]
    return reads or asks_for_help(step) or verbs == ["remote"] or not _LOOKING_VERBS.isdisjoint(verbs)


def purpose(step: Step) -> str | None:
    """The common chore that a step is for, whichever tool it uses."""
    return next((name for name, pattern in _PURPOSES.items() if re.search(pattern, head(step))), None)


def is_checker(step: Step) -> bool:
    """Whether a step is a test, linter or formatter, whose job it is to fail."""
    return re.search(_CHECKS, head(step)) is not None


def reports_code_problem(step: Step, output: str) -> bool:
    """Whether a failure is a verdict on code: about a line of a file, or a checker's or build's findings."""
    checker = is_checker(step) or re.search("build|compile", f"{head(step)} {output}")
    return bool(re.search(_ABOUT_A_LINE, output) or (checker and output.count("\n") >= _SHORT_COMPLAINT))


def local_server(step: Step) -> str:
    """The address and port on this machine that a step names, or ""."""
    found = re.search(r"(localhost|127\.0\.0\.1):\d+", step.simple.text)
    return found[0] if found else ""


def is_probe(step: Step) -> bool:
    """Whether a step is there to find out where it is."""
    return head(step) == "git rev-parse" or "/dev/null" in step.simple.files


def same_job(one: Step, other: Step) -> bool:
    """Whether two steps have the same program, subcommands and options."""
    return (head(one), flags(one)) == (head(other), flags(other))


def under_development(step: Step) -> bool:
    """Whether the program is being built here, so that wrong calls to it are likely to be trials."""
    if step.program in ("gradlew", "mvnw"):
        return False
    return head(step).split()[:2] in (["go", "run"], ["cargo", "run"], ["dotnet", "run"]) or bool(
        re.search(_BUILT_HERE, step.words[0])
    )


def shown(step: Step, limit: int = 90) -> str:
    """A step for reading: long texts and paths are cut short, and it ends between two words."""
    text = ""
    for word, bare in zip(step.simple.words, step.simple.bare, strict=True):
        word = _shortened(word.removeprefix(f"{step.folder}/"), quoted=QUOTED in bare or not word)
        if text and len(text) + len(word) > limit:
            return f"{text}…"
        text += f"{word} "
    return f"{text}<<EOF …" if step.simple.document else text.rstrip()


def _shortened(word: str, quoted: bool) -> str:
    if "\n" in word or word == OPAQUE or (len(word) > _LONG_WORD and " " in word):
        return "'…'"
    if len(word) > _LONG_WORD and is_absolute(word):
        word = f"…/{word.rstrip('/').rpartition('/')[2]}"
    word = one_line(word, 2 * _LONG_WORD).replace("`", "'")
    if not quoted:
        return word
    flag = "".join(word.partition("=")[:2]) if re.match(r"[\w-]+=", word) else ""
    mark = '"' if "'" in word or "$" in word else "'"
    return f"{flag}{mark}{word.removeprefix(flag)}{mark}"
