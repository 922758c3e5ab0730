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
from brain._store.event_index import Event

_RECENT = 5_000  # Events.
_ANSWERED_WITHIN = timedelta(minutes=30)
_USUAL = 3  # Passes from which a command is the way that a job is done here.

_TOOLS = (
    "black|bun|cargo|conda|docker|eslint|gh|git|jest|kubectl|mypy|npm|npx|pip3?|pnpm|poetry|prettier|pytest"
    "|rspec|rubocop|ruff|sudo|terraform|tsc|uv|vitest|yarn"
)
_FILLER = (
    "after|again|always|and|any|anymore|at|before|but|directly|ever|every|first|for|here|if|in|instead|is"
    "|locally|never|not|on|or|over|please|rather|so|the|then|to|too|unless|until|when|with|without"
)
_WORD = rf" (?!(?:{_FILLER})\b)[\w-]+(?:[:=./][\w-]+)*"
_COMMAND = (
    rf"(?:`[a-z.][^`]*`|(?:\b(?:{_TOOLS})|(?<=run )make|\bgo(?= (?:test|vet|build)))\b(?:{_WORD}){{0,3}})"
)
_NO = r"\b(?:never|not|no|don'?t|avoid|stop)\b"
# Only a ban with no condition after it can be enforced always.
_BAN = (
    rf"(?:{_NO}|\binstead of|\brather than) (?:ever )?(?:(?:use|using|run|running|call) )?"
    rf"({_COMMAND}(?:(?:, | or |, or ){_COMMAND})*)"
    r"(?= *(?:$|[.,;!)]|here\b|again\b|anymore\b|in this (?:repo|project)))(?!,? (?:unless|except|without))"
)
_WHEN = r"\b(?:before|prior to|when|whenever|never|don'?t|do not) (?:(?:you|we|every|each|any|an?|the) )*"
_OCCASIONS = {
    r"push(?:ing|es)?\b": "git push",
    r"commit(?:ting|s)?\b": "git commit",
    r"(?:open|creat|rais|submitt?)(?:e|ing)? (?:\w+ )?(?:pr|pull request)s?\b": "gh pr create",
    r"merg(?:e|ing)\b": "gh pr merge",
    r"releas(?:e|ing)\b": "gh release create",
}
_FINISH = r"\bbefore (?:\S+ ){0,4}(?:finish|done|stop|hand)|\bafter (?:\w+ ){0,2}(?:change|edit)|\bat the end"
_RUN = r"\b(?:run|rerun|running) (?:(?:the|all|our|your|full|unit) )*"
_JOBS = {  # By the names that `programs.purpose` gives.
    "lint": rf"(?:^|{_RUN}|always |and |, |without )lint(?:er|ers|ing)?\b",
    "types": rf"(?:^|{_RUN}|always |and |, |without )type[- ]?check",
    "test": rf"(?:{_RUN}|{_RUN}.* and (?:the )?)(?:tests?|specs?)\b"
    r"|(?:^|always |without )test(?:ing)? ?(?=before|$)",
    "build": rf"{_RUN}build\b|(?:^|always )build(?= before)",
}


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
        # Outside backticks, case says nothing.
        text = re.sub(r"`[^`]*`|[^`]+", lambda m: m[0] if m[0][0] == "`" else m[0].lower(), text.strip(" ."))
        check = self._ban(text.replace("’", "'")) or self._order(text.replace("’", "'"), sayings)
        return check if check and not checks.problem(check) else None

    def _ban(self, text: str) -> Check | None:
        text = re.sub(r"\bforce[- ]push(?:ing)?\b", "`git push --force`", text)
        text = re.sub(r"(?<=use )`?--no-verify`?", "`git --no-verify`", text)
        banned = [each for ban in re.findall(_BAN, text) for each in self._named(ban)]
        return Check(never=tuple(banned)) if banned else None

    def _order(self, text: str, sayings: Sequence[Saying]) -> Check | None:
        if re.search(_NO, text) and not re.search(r"^(?:never|don'?t|do not) .* without ", text):
            return None
        if re.search(r"\b(?:if|unless|only|except)\b", text):
            return None
        before = [command for words, command in _OCCASIONS.items() if re.search(_WHEN + words, text)]
        named = self._named(text)
        before += [
            each for each in named if re.search(rf"before (?:running |you run )?`?{re.escape(each)}", text)
        ]
        is_an_order_to_run = before or re.search(rf"{_RUN}|{_FINISH}", text)
        needs = [each for each in named if each not in before and _is_checker(each)] or [
            command
            for job, words in _JOBS.items()
            if re.search(words, text) and (command := self._usual(job, sayings))
        ]
        if before:
            is_met = needs or any(before[0] in event.command for event in self._events)
            return Check(before=tuple(dict.fromkeys(before)), needs=tuple(needs)) if is_met else None
        after_done = 2 * sum(each.after == "done" for each in sayings) > len(sayings)
        if needs and is_an_order_to_run and (after_done or re.search(_FINISH, text)):
            return Check(needs=tuple(needs), at_finish=True)
        return None

    def _named(self, text: str) -> list[str]:
        """The commands in a text. A word in backticks is one if it is a known tool or was run here."""
        found = [each.strip("`") for each in re.findall(_COMMAND, text)]
        return [each for each in found if self._is_program(each.split()[0]) and self._is_known(each, text)]

    def _is_program(self, name: str) -> bool:
        return bool(re.fullmatch(rf"{_TOOLS}|make|go|rm", name)) or self._was_run(name)

    def _is_known(self, command: str, text: str) -> bool:
        """Whether the words after a tool's name are its arguments, and not the rest of the sentence."""
        plain = r"\S+(?: run)?(?: (?:-\S+|add|build|check|ci|clippy|fmt|install|lint|push|reset|test|vet))*"
        return f"`{command}`" in text or bool(re.fullmatch(plain, command)) or self._was_run(command)

    def _was_run(self, command: str) -> bool:
        start = re.compile(rf"(?:^|&& ){re.escape(command)}(?: |$)")
        return any(start.search(event.command) for event in self._events)

    def _usual(self, job: str, sayings: Sequence[Saying]) -> str:
        """The command for a job: what the agent ran after being told, or else what usually passes here."""
        from brain._senses.shell import programs
        from brain._senses.shell.parser import parse

        told = {each.prompt for each in sayings}
        latest: dict[str, Event] = {}  # Each session's latest prompt.
        votes: Counter[str] = Counter()
        for event in self._events:
            if is_prompt(event):
                latest[event.session] = event
            prompt = latest.get(event.session)
            was_told = prompt and prompt.id in told and event.ts - prompt.ts < _ANSWERED_WITHIN
            for step in programs.main_steps(parse(event.command)) if event.ok and event.command else ():
                command = (
                    f"{step.runner} {programs.head(step).replace(step.program, step.words[0], 1)}".strip()
                )
                if programs.purpose(step) == job and step.program not in programs.READ_ONLY_PROGRAMS:
                    votes[command] += _USUAL if was_told else 1
        usual = (name for name, count in votes.most_common(1) if count >= _USUAL)
        return next((name for name in usual if re.fullmatch(r"[\w./: -]{1,80}", name)), "")


def _is_checker(command: str) -> bool:
    from brain._senses.shell import programs
    from brain._senses.shell.parser import parse

    return any(programs.is_checker(step) or programs.purpose(step) == "build" for step in parse(command))
