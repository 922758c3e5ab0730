"""What the words of a command say: which job it does, and whether it is fit to be a recipe at all."""

import re
from collections.abc import Sequence

from brain._senses.shell import programs

# Hints, tried on each part of a name such as `test:unit` or `golangci-lint`. The first that fits wins.
_NAMES = {
    "typecheck": r"type ?checks?|check types?|types|tsc|tsgo|mypy|(based)?pyright|dialyzer|phpstan|srb",
    "format": r"\w*fmt|format\w*|prettier|black|isort|spotless\w*|ormolu|fourmolu|goimports|buildifier",
    "lint": r"\w*lint\w*|clippy|ruff|rubocop|flake8|biome|vet|credo|analy[sz]e|\w+check|detekt",
    "test": r"(py|vi|c|unit|next|run)?tests?|r?specs?|jest|mocha|e2e|\w+unit|pest|bats|tox|nox|cypress",
    "migrate": r"migrat(e|ions?)|alembic",
    "build": r"build|compile|assemble|xcodebuild|msbuild",
    "generate": r"generate|codegen|gen",
    "check": r"checks?|verify|validate|ci|pre ?commit|prek",
    "start": r"start|dev|serve|(run)?server|up",
}
_INSTALLS = r"install|sync|restore|deps\.get|bootstrap"
_FOLLOWS_CI = r"gh (pr checks|run watch)|glab ci (status|view)"

# They do no job of a project, or none that can be repeated without knowing the moment.
_GENERAL = {
    *(programs.READERS - {"test", "set", "export"}),
    *programs.FILE_HANDLERS,
    *"""apt apt-get aws az base64 brew claude codex curl df dig env gcloud gemini gh glab hg hostname http
    id jj
    kill ln lsof md5 md5sum mktemp mysql nc netstat pgrep ping printenv psql redis-cli rsync scp sha256sum
    shasum sqlite3 ss ssh svn tar tmux top uname unzip uptime wait wget which whoami xargs zip""".split(),
}
_SHELL_WORDS = r"test|set|export|source|\.|eval|unset|case|trap|return|local|pushd|popd|[A-Z][a-z]+-[A-Z]\w+"
_LOOKS_UP = (
    r"list|ls|ps|status|show|get|view|logs?|info|describe|inspect|search|query|why|outdated|config|doc"
)
_ONE_OFF = r"add|new|create|init|update|upgrade|open|close|stop|down|restart|login|auth|commit|merge|rollback"
_REACHES_OUT = (
    r"\w*deploy\w*|publish\w*|release|push|upload|ship|promote|rollout|prod|production|staging|live|apply"
    r"|send|notify|submit|teardown|fresh|seed|truncate|drop|reset|destroy|delete|wipe|purge|downgrade"
    r"|flush|undo|redo|revert|rollback|(schema|structure|fixtures) load|loaddata"
    r"|remote|ssh|kubectl|heroku|fly(ctl)?|railway|vercel|netlify|terraform|pulumi"
)


def named_job(words: Sequence[str]) -> tuple[str, int]:
    """The job that a program's words name, and how many of them it takes to say so. Else `("", 0)`."""
    if re.match(_FOLLOWS_CI, " ".join(words)):
        return "ci", 3
    for at, word in enumerate(words):
        is_value = at > 1 and re.fullmatch(r"-\w|--(filter|workspace|project|package|dir|cwd)", words[at - 1])
        is_operand = (
            "/" in word and at > 1 and words[at - 1] != "run" and not re.search("(bin|scripts)/", word)
        )
        is_service = at > 2 and words[at - 1] in ("exec", "run") and words[at - 2] == "compose"
        if word[:1] == "-" or is_value or is_operand or is_service:
            continue
        if at and (re.fullmatch(_INSTALLS, word) or (words[0], word) == ("npm", "ci")):
            return "install", at + 1
        if job := _job_of(word):
            following = _job_of(words[at + 1]) if at + 1 < len(words) and words[at + 1].isalpha() else ""
            if following and (
                at == 0 or job in ("build", "lint")
            ):  # As in `ruff format` and `zig build test`.
                return job if following == "check" else following, at + 2
            return job, at + 1
    return "", 0


def is_general(words: Sequence[str], job: str) -> bool:
    """Whether the words that name a command are those of a tool for any project, a look-up or a one-off."""
    if job == "ci":
        return False
    verbs = [word for word in words[1:] if word[:1] != "-"]
    return bool(
        re.fullmatch(_SHELL_WORDS, words[0])
        or not _GENERAL.isdisjoint(words)
        or any(re.fullmatch(f"{_LOOKS_UP}|{_ONE_OFF}", verb) for verb in verbs)
        or (not job and any(re.search(rf"\b({_LOOKS_UP}|{_ONE_OFF}|clean\w*)\b", _spaced(w)) for w in words))
    )


def reaches_out(words: Sequence[str]) -> bool:
    """Whether a command may deploy, publish or destroy, or names a machine other than this one."""
    job, length = named_job(words)
    if job == "migrate" and "down" in words:
        return True
    # `spotlessApply` only rewrites files, and `terraform validate` only reads them.
    if job == "format" or words[length - 1 : length] == ["validate"]:
        words = [word for word in words if not re.fullmatch(r"terraform|[\w:]+[Aa]pply", word)]
    for before, word in zip(["", *words], words, strict=False):
        is_build_mode = word.lower().endswith("release") and "-" in (word[:1], before[:1])
        is_test_file = "/" in word and re.search("test|spec", word)
        if not (is_build_mode or is_test_file) and re.search(rf"\b({_REACHES_OUT})\b", _spaced(word)):
            return True
    return any(re.search(r"://(?!localhost|127\.0\.0\.1)|://.*@", word) for word in words)


def _job_of(word: str) -> str:
    name = _spaced(word.rpartition("/")[2])
    # In `build:test` and `lint:format` the first part says what is done.
    for text in (name.partition(" ")[0], name):
        for job, pattern in _NAMES.items():
            if re.search(rf"\b({pattern})\b", text) and not (job == "check" and text != name):
                return job
    return ""


def _spaced(name: str) -> str:
    return " ".join(re.findall(r"[A-Z]?[a-z0-9]+|[A-Z]+", name)).lower()
