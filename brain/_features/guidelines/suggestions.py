"""Suggests a check for a guideline, from the commands that it names or that the agent ran when told."""

import re
from collections import Counter
from collections.abc import Sequence
from datetime import timedelta
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from brain._core.brain import OpenBrain
from brain._core.plugin import Decision
from brain._features.guidelines import checks
from brain._features.guidelines.model import GUIDELINES, SUGGESTED, Check, is_prompt
from brain._features.guidelines.repeats.model import Finding, Saying, findings
from brain._store.event import Event

_RECENT = 5_000  # Events.
_ANSWERED_WITHIN = timedelta(minutes=30)
_USUAL = 3  # Passes from which a command is the way that a job is done here.

_TOOLS = (
    "black|bun|cargo|conda|docker|eslint|gh|git|jest|kubectl|mypy|npm|npx|pip3?|pnpm|poetry|prettier|pytest"
    "|rspec|rubocop|ruff|sudo|terraform|tsc|uv|vitest|yarn"
)
_VERBS = "add|apply|build|check|ci|clippy|commit|fmt|install|lint|push|rebase|reset|stash|test|vet"
_FILLER = (
    "after|again|always|and|any|anymore|at|before|but|directly|ever|every|first|for|here|if|in|instead|is"
    "|locally|never|not|on|or|over|please|rather|so|the|then|to|too|unless|until|when|with|without"
)
_WORD = rf" (?!(?:{_FILLER})\b)[\w-]+(?:[:=./][\w-]+)*"
_PROGRAM = rf"\b(?:{_TOOLS})|(?<=run )(?:make|just|mise)|\bgo(?= (?:test|vet|build))|\./[\w./-]+"
_COMMAND = rf"(?:`[a-z.][^`]*`|(?:{_PROGRAM})\b(?:{_WORD}){{0,3}})"
_SPOKEN = {  # How people say what they mean by a command.
    r"force[- ]push(?:ing)? to (main|master)\b": r"`git push --force \1`",
    r"force[- ]push(?:ing)?\b": "`git push --force`",
    r"push (?:directly |straight )?to (main|master)\b": r"`git push \1`",
    r"amend(?: commits| a commit)?\b": "`git commit --amend`",
    r"(?:use|commit with|push with) `?--no-verify`?": "`git --no-verify`",
}
_NO = r"\b(?:never|not|no|don'?t|avoid|stop)\b"
_BAN = (
    rf"(?:{_NO}|\binstead of|\brather than) (?:ever )?(?:(?:use|using|run|running|call) )?"
    rf"({_COMMAND}(?:(?:, | or |, or ){_COMMAND})*)(?= *(?:$|[.,;!)]|(?:here|again|any ?more|directly|in)\b))"
)
_CONDITION = r"\b(?:if|unless|except|until)\b"
# A check acts everywhere and always, so a ban that holds only somewhere gets none.
_SCOPE = r"\b(?:when|whenever|while|without|in|inside|on|for)\b(?! every| all| (?:this|the) (?:repo|project))"
_WHEN = r"\b(?:before|prior to|when|whenever|never|don'?t|do not|or) (?:(?:you|we|every|each|any|an?|the) )*"
_OCCASIONS = {
    r"commit(?:ting|s)?\b": "git commit",
    r"push(?:ing|es)?\b": "git push",
    r"(?:open|creat|rais|submitt?)(?:e|ing)? (?:\w+ )?(?:pr|pull request)s?\b": "gh pr create",
    r"merg(?:e|ing)\b": "gh pr merge",
    r"releas(?:e|ing)\b": "gh release create",
}
_NOT_BEFORE = (
    rf"^(?:never|don'?t|do not) (?:(?:{'|'.join(_OCCASIONS)})(?: or)? )+(?:without|until|unless|before) "
)
_FINISH = (
    r"\b(?:before|when) (?:\S+ ){0,4}(?:finish|done|stop|hand)|\bafter (?:\w+ ){0,2}(?:change|edit)"
    r"|\bat the end|without being asked$"
)
_JOBS = {  # By the names that `programs.purpose` gives.
    "format": "format(?:ter|ting)?|fmt",
    "lint": "lint(?:ers?|ing)?",
    "types": "type[- ]?check(?:s|er|ing)?",
    "test": "test(?:s|ing| suite)?|specs?",
    "build": "build",
    "": "checks|ci|everything",  # Only what the agent ran when told shows which.
}
_JOB = rf"\b(?:{'|'.join(_JOBS.values())})\b"
_SOME_JOBS = rf"({_JOB}(?:(?:,|,? and) (?:the )?{_JOB})*)"
_ORDERED = (
    rf"(?:^|always |without |(?:run|running) (?:(?:the|all|our|your|full|unit) )*){_SOME_JOBS}"
    rf"(?=$|[.,;]| (?:{_FILLER}|prior)\b)|{_SOME_JOBS} (?:pass|(?:is|are) green)"
)


class Suggestion(Struct, frozen=True):
    """A check that fits a guideline's text, and what it would have done."""

    text: str
    check: Check | None = None
    backtest: str = ""


class Suggester:
    """Makes suggestions, and keeps them until a tick finds new activity."""

    def __init__(self, brain: OpenBrain) -> None:
        self._brain = brain
        self._kept = brain.local.read(SUGGESTED, dict[str, Suggestion])

    def suggest(self, id: str, text: str) -> Suggestion:
        if id not in self._kept or self._kept[id].text != text:
            self._kept[id] = Suggestion(text)
            if check := self._check(id, text):
                from brain._features.guidelines.backtest import backtest

                self._kept[id] = Suggestion(text, check, backtest(check, self._events))
            if not self._brain.store.read_only:
                self._brain.local.write(SUGGESTED, self._kept)
        return self._kept[id]

    def with_check(self, decision: Decision) -> Decision:
        """A proposed guideline's decision, whose approval also attaches the check that fits, if one does."""
        guideline = self._brain.store.get(GUIDELINES, decision.id)
        if not decision.edit or (guideline and guideline.amends):  # An amendment keeps the check it has.
            return decision
        suggestion = self.suggest(decision.id, decision.title)
        if not (check := suggestion.check):
            return decision

        def approve(brain: OpenBrain) -> None:
            decision.approve(brain)
            checks.attach(brain, decision.id, check)

        def edit(brain: OpenBrain, text: str) -> None:
            if decision.edit:
                decision.edit(brain, text)
            if self._check(decision.id, text) == check:  # The user has seen no other.
                checks.attach(brain, decision.id, check)

        line = f"Comes with a check: {check}. It {suggestion.backtest}."
        return replace(decision, evidence=(*decision.evidence, line), approve=approve, edit=edit)

    @cached_property
    def _events(self) -> list[Event]:
        return self._brain.activity.select(kinds=("command", "tool", "message"), last=_RECENT)

    @cached_property
    def _findings(self) -> dict[str, Finding]:
        return findings(self._brain)

    def _check(self, id: str, text: str) -> Check | None:
        sayings = self._findings[id].sayings if id in self._findings else ()
        # Case says nothing, except in backticks and in options.
        text = re.sub(r"`[^`]*`| -\w+|(\w)", lambda m: m[0].lower() if m[1] else m[0], text.strip(" ."))
        text = re.sub(r"(?:don'?t|do not|never) forget to ", "", text.replace("’", "'"))
        check = self._ban(text) or self._order(text, sayings)
        return check if check and not checks.problem(check) else None

    def _ban(self, text: str) -> Check | None:
        for spoken, command in _SPOKEN.items():
            text = re.sub(rf"(?<= ){spoken}(?=[^`]*(?:`[^`]*`[^`]*)*$)", command, text)
        if re.search(f"{_CONDITION}|{_SCOPE}", re.sub("`[^`]*`", "", text)):
            return None
        banned = [each for ban in re.findall(_BAN, text) for each in self._named(ban)]
        return Check(never=tuple(banned)) if banned else None

    def _order(self, text: str, sayings: Sequence[Saying]) -> Check | None:
        if re.search(f"{_NO}|{_CONDITION}|\\bonly\\b", re.sub(_NOT_BEFORE, "", text)):
            return None
        before = [command for words, command in _OCCASIONS.items() if re.search(_WHEN + words, text)]
        named = self._named(text)
        before += [
            each for each in named if re.search(rf"before (?:running |you run )?`?{re.escape(each)}", text)
        ]
        ordered = " ".join(map("".join, re.findall(_ORDERED, text)))
        jobs = [job for job, words in _JOBS.items() if re.search(rf"\b(?:{words})\b", ordered)]
        needs = [each for each in named if each not in before and _is_checker(each)] or [
            command for job in jobs if (command := self._usual(job, sayings))
        ]
        if before:
            is_met = needs or any(before[0] in event.command for event in self._events)
            return Check(before=tuple(dict.fromkeys(before)), needs=tuple(needs)) if is_met else None
        is_bare = re.fullmatch(rf"(?:always )?run (?:(?:the|all) )*(?:{_SOME_JOBS}|{_COMMAND})", text)
        if needs and (is_bare or (re.search(_FINISH, text) and (jobs or re.search(r"\brun\b", text)))):
            return Check(needs=tuple(needs), at_finish=True)
        return None

    def _named(self, text: str) -> list[str]:
        """The commands in a text. A word in backticks is one if it is a known tool or was run here."""
        found = [each.strip("`") for each in re.findall(_COMMAND, text)]
        return [each for each in found if self._is_program(each.split()[0]) and self._is_known(each, text)]

    def _is_program(self, name: str) -> bool:
        from brain._senses.shell.parser import WELL_KNOWN

        return name in WELL_KNOWN or bool(re.fullmatch(rf"{_TOOLS}|rm|\./.+", name)) or self._was_run(name)

    def _is_known(self, command: str, text: str) -> bool:
        """Whether the words after a tool's name are its arguments, and not the rest of the sentence."""
        plain = rf"\S+(?: run)?(?: (?:-\S+|{_VERBS}))*"
        return f"`{command}`" in text or bool(re.fullmatch(plain, command)) or self._was_run(command)

    def _was_run(self, command: str) -> bool:
        start = re.compile(rf"(?:^|&& ){re.escape(command)}(?: |$)")
        return any(start.search(event.command) for event in self._events)

    def _usual(self, job: str, sayings: Sequence[Saying]) -> str:
        """The command for a job: what the agent ran most when told, or else what most often passes here."""
        told = {each.prompt for each in sayings}
        runs = [(command, prompt) for command, purpose, prompt in self._runs if job in ("", purpose)]
        when_told = Counter(command for command, prompt in dict.fromkeys(runs) if prompt in told)
        anyway = Counter(command for command, _ in runs if job)
        ranked = sorted(when_told | anyway, key=lambda each: (-when_told[each], -anyway[each]))
        is_usual = (each for each in ranked if when_told[each] >= (1 if job else 2) or anyway[each] >= _USUAL)
        return next(is_usual, "")

    @cached_property
    def _runs(self) -> list[tuple[str, str | None, str]]:
        """Each safe test, linter or build that passed: its command, its purpose, and the prompt before it."""
        from brain._features.lessons.refusals import ways_round
        from brain._features.recipes.jobs import reaches_out
        from brain._senses.shell import programs, safety
        from brain._senses.shell.parser import parse

        found, unfit = [], ways_round(event for event in self._events if event.command)
        latest: dict[str, Event] = {}  # Each session's latest prompt.
        for event in self._events:
            if is_prompt(event):
                latest[event.session] = event
            prompt = latest.get(event.session)
            answered = prompt.id if prompt and event.ts - prompt.ts < _ANSWERED_WITHIN else ""
            passed = event.ok and event.command and event.id not in unfit
            for step in programs.main_steps(parse(event.command)) if passed else ():
                head = programs.head(step).replace(step.program, step.words[0], 1)
                if re.fullmatch(r"[\w./: -]{1,80}", head) and _is_checker(head):
                    found.append((f"{step.runner} {head}".strip(), programs.purpose(step), answered))
        commands = {command for command, _, _ in found}
        safe = {each for each in commands if not (safety.objection(each) or reaches_out(each.split()))}
        return [run for run in found if run[0] in safe]


def _is_checker(command: str) -> bool:
    from brain._senses.shell import programs
    from brain._senses.shell.parser import parse

    steps = (
        step for step in parse(command) if step.program not in {"gh", "git", *programs.READ_ONLY_PROGRAMS}
    )
    return any(programs.is_checker(step) or programs.purpose(step) not in (None, "install") for step in steps)
