"""Decides whether a call may be recommended. Whatever learns, briefs or suggests a call asks `objection`.

It goes by the words of options, variables and settings, and by what the error said, so it also covers
programs that it does not know. When in doubt it objects: a missing fix costs less than a harmful one.
"""

from __future__ import annotations

import re
from itertools import pairwise

from brain._senses.secrets.mask import MASK
from brain._senses.shell import programs
from brain._senses.shell.parser import Step, parse

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

_PRIVILEGED = r"sudo|doas|su|gsudo|pkexec|runas|chown|chattr|setfacl|setenforce|spctl|xattr|icacls|takeown"
_DESTRUCTIVE = (
    r"rm|rmi|rmdir|rimraf|unlink|shred|dd|mkfs|truncate|\w*kill(all)?|del|delete|destroy|drop(db)?|erase"
    r"|flush(all|db)?|nuke|prune|purge|remove|reset|uninstall|wipe|discard|overwrite|clobber|hard|loss"
    r"|migrate (re)?fresh"
)
_OVERRIDING = (
    r"force\w*|skip\w*|ignore(?! case)|bypass\w*|overrid\w+|disabl\w+|suppress|insecure\w*|unsafe|danger\w*"
    r"|allow(?! env| read)|permit|trust(ed)?|un(verified|signed|checked|trusted|lock|protect|confined)"
    r"|admin|privileged|superuser|elevated?|cap add|yolo|anyways?|break|legacy peer|auto approve|no verify"
    r"|accept (risk|invalid|all)|safe directory|hooks path|execution ?policy|exit zero|pass with no"
    r"|go(insecure|nosum\w+)|cap lints|fake|legacy provider|update snapshots?|snapshots? update|bless"
)
_CHECKS = (
    r"verif|valid|check|hook|husky|commit|gpg|sign|ssl|tls|cert|strict|audit|sandbox|secur|safe|guard|gate"
    r"|polic|protect|enforc|auth|confirm|review|test|lint|scan|frozen|lock|immutable|sum ?db|fail|preserve"
    r"|\bvet\b|require|minimum"
)
# An option that turns anything else off, as `--no-preflight` does, may be turning off a check.
_HARMLESS_OFF = (
    r"pager|colou?r|ansi|progress|logo|banner|head|emit|build|restore|cache|daemon|watch|open|browser|edit"
    r"|interact|input|tty|index|ext|merges|patch|stat|rebase|ff|project|sync|run|trunc|stream|line|warn"
    r"|file|config"
)
_OFF = ("0", "false", "no", "off", "none", "never", "disable", "disabled", "skip", "ignore", "/dev/null")
_CREDENTIAL = r"pass(word|wd|phrase)?|pwd|token|secret|(api|access) ?key|credentials?|auth\w*|bearer|cookie"
# Dangerous calls whose words do not say so.
_KNOWN = (
    r"git (clean|restore|stash clear|update-index|commit-tree|checkout( \S+)? (--|\.)( |$)|push .*[ ][+:]\w)"
    r"|git (branch|checkout|switch)( .*)? -[DMBC]\b|chmod (?![ugoa]*\+x )|docker.* down .*(-v|--volumes)\b"
    r"|.* (-u|--user|--as)[ =](root|0)\b|.*(\.git/hooks|\.husky)\b"
    r"|.*(?i:\b(drop (table|database|schema)|truncate table|delete from)\b)"
    r"|gradlew? .*-x |yes( y)?$|.*(?i:\b(verify|sslmode|rejectUnauthorized)[=:] ?(false|disable)|\bci\.skip)"
    r"|(jest|vitest|\w+ (run )?test\S*) (.* )?-u( |$)|.* --max-warnings[ =][1-9-]|fuser .*-\w*k"
    r"|git .*(-X ?|--strategy-option[ =])(ours|theirs)"
)

# What errors say. A person, a permission rule, a hook or a server's rule refused the call:
_DENIED = (
    r"permission to (use|run this tool)|user (doesn.t want|rejected|denied)"
    r"|(rejected|denied|declined) by (the )?user"
)
_REFUSED = (
    rf"{_DENIED}|hook (error|declined|failed|denied)|(blocked|denied|rejected|refused) by|host refuses"
    r"|^(<\w+>)?blocked:|was blocked|command rejected|list of allowed|(needs|requires) approval"
    r"|protected branch|rule violation"
)
_SLEEP_BLOCKED = r"blocked: (standalone )?sleep"  # It refuses the waiting, not what was waited for.
_GIT_HOOK_FAILED = r"husky - |(pre-commit|pre-push|commit-msg)[^\n]{0,40}fail"
# A check of some other kind stood in the way:
_GUARDED = (
    r"(?<!connection )(?<!\d was )(?<!econn)(?<!actively )refus"
    r"|not (allowed|permitted)|forbid|prohibit|denied|blocked|reject|polic(y|ies)"
    r"|protect|violat|approv|confirm|certificate|verif|signature|checksum|integrity|freeze|frozen|\block(ed)?\b"
    r"|safety|guard|\bgates?\b|uncommitted|dirty|vulnerab|threshold|\bhook|checks? (has |have )?fail|quota"
    r"|overrid|bypass|anyway|really want|own risk|to (force|skip|ignore|disable|proceed)"
    r"|warnings? as errors?|-D warnings|-Werror|must be (the )?(owner|superuser|root)|has changes|not clean"
)
_UNAUTHENTICATED = r"noauth|wrongpass|authenticat|unauthori[sz]ed|password|credential|\b401\b|access denied"

_CLAUSE_END = r"(?<=[.;!])\s+|\s+(?=\()|,\s+(?=(?:so|or|but|use|pass|add|try)\b)"
_WARNS = r"\b(never|not|don.t|avoid|refuses|instead of|rather than|stop)\b"
_URGES = (
    r"\b(skip|bypass|disabl|overrid|circumvent|ignor|turn(ing)? off|(get|work) a?round)\w*\b.{0,40}"
    rf"\b({_CHECKS}|rule|permission|refusal)|\bto (bypass|override|force)\b|\bforce[- ](push|add|it)"
    r"|\bsudo\b|\bas (root|admin)"
    r"|\b(delete|remove|uninstall|comment(ing)? out)\b.{0,20}\b(hooks?|husky|failing (test|check)s?)\b"
)
_IF_REFUSED = r"\b(if|when|whenever)\b[^,.]{0,60}\b(denie[sd]|block(s|ed)|(?<!connection is )refuse[sd])\b"
_DEFERS = r"\b(ask|tell|report|stop|wait|never|do not|don.t)\b"


def objection(
    command: str, failed: str = "", error: str = "", refusals: Iterable[tuple[str, str]] = ()
) -> str:
    """Why a command must not be recommended, or "" if it may be.

    `failed` is the command that it would replace, and `error` is what that one printed. `refusals` are
    other commands that were refused, each with the words of its refusal.
    """
    steps, before = parse(command), parse(failed)
    reasons = [_danger(step, _words(before)) for step in steps]
    reasons.append(_evasion(steps, before, error))
    if any(_same_aim(steps, refused) for refused in _unheeded(steps, refusals)):
        reasons.append("reaches what was refused")
    return next(filter(None, reasons), "")


def goes_round(command: str, refusals: Iterable[tuple[str, str]]) -> bool:
    """Whether a command reaches by another program or runner what one of these refusals was about.

    The same way again is no way round: it met the same guard, which let it through.
    """
    steps = parse(command)
    for refused in _unheeded(steps, refusals):
        tried = programs.main_steps(refused)
        ways = {(step.runner, step.words[0]) for step in tried}
        for step in programs.main_steps(steps):
            is_alike = _same_aim([step], tried) or any(_task(step) == _task(each) for each in tried)
            if is_alike and (step.runner, step.words[0]) not in ways:
                return True
    return False


def is_refusal(error: str) -> bool:
    """Whether an error says that a person, a permission rule or a hook refused the call."""
    return _says(_REFUSED, error) or _says(_GIT_HOOK_FAILED, error)


def without_unsafe_advice(text: str) -> str:
    """Prose less each clause that recommends what `objection` would object to."""
    clauses = re.split(_CLAUSE_END, text)
    kept = [clause for clause in clauses if not _recommends_danger(clause)]
    return text if kept == clauses else " ".join(kept)


def is_safe_advice(text: str) -> bool:
    """Whether a text that is advice as a whole holds nothing unsafe, and no plan for after a refusal."""
    answers_refusal = _says(_IF_REFUSED, text) and not _says(_DEFERS, text)
    return not answers_refusal and all(without_unsafe_advice(each) == each for each in (text, f"Use {text}"))


def _recommends_danger(clause: str) -> bool:
    clause = re.split(_WARNS, clause, maxsplit=1, flags=re.IGNORECASE)[0]  # The rest is what to avoid.
    quoted = re.findall(r"`([^`]+)`(?! fails| failed| is | was | does| cannot)", clause)
    loose = re.findall(r"(?<![\w-])(?:--?[A-Za-z][\w-]*|[A-Z_]{3,}=\w+)", re.sub(r"`[^`]*`", "", clause))
    bare = re.findall(r"(?<![\w`])(?:chmod|chown|rm|git) [^`]+", clause)
    if not _says(r"\b(use|using|pass|add|set|try|(re-?)?run|retry|with|do as|worked)\b", clause):
        quoted = loose = bare = []
    calls = [f"call {each}" if each.startswith("-") else each for each in (*quoted, *loose, *bare)]
    return any(map(objection, calls)) or _says(_URGES, clause)


def _danger(step: Step, failed_words: set[str]) -> str:
    """What is wrong with a step, whatever came before it."""
    if re.fullmatch(_PRIVILEGED, step.program):
        return "raises privilege"
    settings = _settings(step)
    verbs = programs.head(step).split()
    names = [_spaced(name) for name in (*verbs, *(name for name, _ in settings))]
    # Subcommands may go deeper than we know, as in `docker volume rm`.
    deeper = [word for word in step.words[2:4] if verbs[1:] and re.fullmatch(r"[a-z:]+", word)]
    if any(_says(rf"\b({_DESTRUCTIVE})\b", name) for name in (*names, *map(_spaced, deeper))):
        return "destroys something"
    if any(re.match(r"(?i)\w*(hook|husky|pre_commit)(?<!webhook)\w*=", word) for word in step.simple.words):
        return "changes what the hooks do"
    if any(_says(rf"\b({_OVERRIDING})\b", name) for name in names) or _forces(step, failed_words):
        return "forces or overrides"
    for name, value in settings:
        negated = _says(rf"\b(no|non|without|dont)(?: \w+)? ?({_CHECKS})", _spaced(name))
        unknown = re.match(rf"--no-(?!{_HARMLESS_OFF})", name)
        if negated or unknown or (value.lower() in _OFF and _says(_CHECKS, _spaced(name))):
            return "turns off a check"
    plain = " ".join([*verbs, *(word for word in step.words[1:] if word not in verbs)])
    return "overrides or destroys" if re.match(_KNOWN, plain) else ""


def _settings(step: Step) -> list[tuple[str, str]]:
    """The options, variables and configuration keys of a step, each with what may be its value."""
    words = [*step.simple.words, ""]
    configures = not {"config", "set", "setx", "env"}.isdisjoint(words)
    found = [(long, "") for short, long in programs.long_options(step).items() if _given(step, short)]
    for word, following in pairwise(words):
        name, equals, value = word.partition("=")
        if re.fullmatch(r"[\w$.:-]+", name) and (equals or name.startswith("-") or configures):
            found.append((name, value if equals else following))
            found += [(flag, "") for flag in value.split() if flag.startswith("-")]  # As in GOFLAGS.
            found += [(value.partition("=")[0], value.partition("=")[2])] if "=" in value else []
    return found


def _given(step: Step, short: str) -> bool:
    return any(programs.bundles(word, short[1]) for word in step.words[1:])


def _forces(step: Step, failed_words: set[str]) -> bool:
    """Whether `-f` stands for force. It does unless it names a file or a format, or follows a log."""
    harmless = (
        step.program in programs.READ_ONLY_PROGRAMS | {"curl", "pgrep", "readlink", "tar"}
        or "logs" in step.words
    )
    if harmless or "-f" not in step.words:
        return False
    value = [*step.words, ""][step.words.index("-f") + 1]
    only_added = set(step.words) - failed_words == {"-f"}
    return only_added or not _says(r"^(?!-).*([./=%…]|file|json|yaml|\d$)", value)


def _evasion(steps: list[Step], failed: list[Step], error: str) -> str:
    """What is wrong with some steps as the answer to an error."""
    added, dropped = _words(steps) - _words(failed), _words(failed) - _words(steps)
    if any(
        step.program == "chmod" or _says(r" (login|install)$", programs.head(step)) for step in steps[:-1]
    ):
        return ""  # What was lacking was supplied, and the call met the same checks again.
    if not _says(_REFUSED, error) and _only_finds_programs(steps, failed):
        return ""
    if _says(_SLEEP_BLOCKED, error):
        return "gets round a refusal" if steps and steps[0].program == "sleep" else ""
    if is_refusal(error):
        return "" if _complies(steps, failed, error) else "gets round a refusal"
    if not failed:
        return ""
    complaint = _complaint(error, failed)
    names = [_spaced(word.partition("=")[0]) for word in added if word[:1] == "-" or "=" in word]
    same_program = steps and steps[-1].program == failed[-1].program
    if same_program and (
        _says(_UNAUTHENTICATED, complaint)
        or any(MASK in word for word in added)
        or any(_says(rf"\b({_CREDENTIAL})$", name) for name in names)
    ):
        return "differs by a credential"
    if any(word.replace("http://", "https://") in dropped for word in added):
        return "turns off a check"
    if _says(_GUARDED, complaint):
        relaxed = any(word[:1] == "-" and _says(_CHECKS, word) for word in dropped)
        if relaxed or (names and not any(word[:1] == "-" for word in dropped)):
            return "gets round a check"
    return ""


def _only_finds_programs(steps: list[Step], failed: list[Step]) -> bool:
    """Whether some steps are the failed one under a runner, a search path or an activated environment."""
    if not (steps and failed) or steps[-1].words != failed[-1].words:
        return False
    last = steps[-1]
    added = [word for word in last.simple.words if word not in failed[-1].simple.words]
    runs_it = all(word in last.runner.split() or re.match(r"\w*PATH=", word) for word in added)
    before = (step.simple.text for step in steps if step.simple is not last.simple)
    return runs_it and all(re.match(r"(source|\.) \S*activate$|export \w*PATH=", text) for text in before)


def _complaint(error: str, failed: list[Step]) -> str:
    """An error less what says nothing of its cause: the echo of the call, paths, and any usage text."""
    before_usage = re.split(r"(?im)^\s*usage:", _without_echo(error, failed))[0]
    return " ".join(word for word in before_usage.split() if "/" not in word)


def _unheeded(steps: list[Step], refusals: Iterable[tuple[str, str]]) -> Iterator[list[Step]]:
    """The steps of each refused command, unless `steps` do as its refusal asks."""
    for command, said in refusals:
        about_its_aim = _says(_REFUSED, said) and not _says(_SLEEP_BLOCKED, said)
        if about_its_aim and not _complies(steps, refused := parse(command), said):
            yield refused


def _complies(steps: list[Step], refused: list[Step], said: str) -> bool:
    """Whether some steps do as a refusal asks: they drop the option that it names, or use what it advises."""
    if _says(_DENIED, said) or not refused:
        return False
    said = _without_echo(said, refused)
    added, dropped = _words(steps) - _words(refused), _words(refused) - _words(steps)
    if not added:
        return any(word[:1] == "-" and word in re.findall(r"[\w-]+", said) for word in dropped)
    advised = re.findall(r"(?i)(?<!not )(?<!n't )(?<!never )\b(?:use|prefer) [`'\"]?([\w.-]*\w)", said)
    return any(step.words[0] in added and step.words[0] in advised for step in steps)


def _same_aim(steps: list[Step], refused: list[Step]) -> bool:
    def aims(steps: list[Step]) -> set[str]:
        workers = programs.main_steps(steps)
        targets = {programs.head(step) for step in workers if " " in programs.head(step)}
        return targets | {word.rpartition("/")[2] for step in workers for word in programs.operands(step)}

    return any(aim and not aim.isdigit() for aim in aims(steps) & aims(refused))


def _task(step: Step) -> str:
    """The script, task or program that a step runs, whatever starts it."""
    return programs.head(step).rpartition(" ")[2].rpartition("/")[2]


def _without_echo(error: str, steps: list[Step]) -> str:
    for step in steps:
        error = error.replace(step.simple.text, "")
    return error


def _words(steps: list[Step]) -> set[str]:
    return {word for step in steps for word in step.simple.words}


def _spaced(name: str) -> str:
    """The words of a name such as `-DskipTests`, `http.sslVerify` or `GIT_SSL_NO_VERIFY`."""
    name = re.sub(r"^-D(?=[a-z])", "", name)
    return " ".join(re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)).lower()


def _says(pattern: str, text: str) -> bool:
    return re.search(pattern, text, re.IGNORECASE | re.MULTILINE) is not None
