"""A seeded, invented brain of the design's usual size, or a multiple of it."""

import random
import warnings
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import accumulate
from pathlib import Path

from common import Row

from brain import Brain, BrainWarning

NOW = datetime(2026, 6, 1, 12, tzinfo=UTC)
USUAL = {
    "pathways": 200,
    "lessons": 100,
    "loops": 50,
    "episodes": 10_000,
    "mutations": 20_000,
    "events": 30_000,
}
DAYS = 28

_TOOLS = (
    "git diff",
    "git status",
    "pytest",
    "ruff check",
    "cat",
    "grep -rn",
    "npm run build",
    "ls -la",
    "sed -n 1,80p",
)


class Inventor:
    def __init__(self, scale: int) -> None:
        self.size = {name: number * scale for name, number in USUAL.items()}
        self._dice = random.Random(scale)
        syllables = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
        self._words = ["".join(self._dice.choices(syllables, k=3)) for _ in range(20_000)]
        self._zipf = list(accumulate(1 / (rank + 10) for rank in range(len(self._words))))
        self._made = 0

    def text(self, words: int) -> str:
        return " ".join(self._dice.choices(self._words, cum_weights=self._zipf, k=words))

    def events(self, number: int, start: datetime, end: datetime) -> Iterator[Row]:
        """Sessions of 100 events: one in 20 a message or commit, one in 20 a failure, one in 50 a mistake."""
        for position in range(number):
            self._made += 1
            when = start + (end - start) * position / number
            shared = {
                "id": f"call_{self._made:024}",
                "ts": when.isoformat(),
                "session": f"s{self._made // 100}",
            }
            yield shared | {"cwd": "/srv/project"} | self._event()

    def _event(self) -> Row:
        roll, path = self._dice.random(), f"src/{self.text(2).replace(' ', '/')}.py"
        if self._made % 50 == 0:
            program = self._words[-1 - self._made // 50 % self.size["lessons"]]
            output = f"bash: {program}: command not found"
            return {"kind": "command", "command": f"{program} {path}", "exit_code": 127, "output": output}
        if roll < 0.04:
            return {"kind": "message", "speaker": "user", "text": self.text(25)}
        if roll < 0.05:
            return {"kind": "commit", "text": f"Fix {self.text(8)}"}
        output = "\n".join(self.text(9) for _ in range(self._dice.randrange(14)))
        if roll < 0.1:
            output += f"\nFAILED {path}::test_{self.text(1)} - assert 1 == 2"
            return {"kind": "command", "command": f"pytest {path}", "exit_code": 1, "output": output}
        command = f"{self._dice.choice(_TOOLS)} {path}{self._dice.choice(['', '', ' 2>&1 | tail -20'])}"
        return {"kind": "command", "command": command, "exit_code": 0, "output": output}

    def build(self, path: Path) -> Brain:
        now = NOW - timedelta(days=DAYS)
        brain = Brain.init(path, clock=lambda: now)
        for day in range(DAYS):
            morning = now + timedelta(hours=15)
            now = morning + timedelta(hours=4)
            due = self.size["mutations"] * (day + 1) // DAYS - brain._brain.store.index().last_seq()
            self._record(brain, max(due, self.size["pathways"] - self.size["lessons"]))
            now = morning + timedelta(hours=9)
            brain.observe(self.events(self.size["events"] // DAYS + 1, morning, now - timedelta(hours=1)))
            brain.memory.ingest(self._episodes(day, now))
            brain.tick()
        for _ in range(self.size["loops"]):
            brain.loops.open(f"Why does {' '.join(self._dice.sample(self._words, 5))} fail?")
        brain.tick()
        return brain

    def _episodes(self, day: int, now: datetime) -> Iterator[Row]:
        for number in range(self.size["episodes"] // DAYS + 1):
            when = (now - timedelta(hours=9, seconds=-number)).isoformat()
            place = {"id": f"d{day}:{number}", "ts": when, "session": f"d{day}:{number // 20}"}
            yield place | {"speaker": self._dice.choice(["Ana", "Ben"]), "text": self.text(30)}

    def _record(self, brain: Brain, outcomes: int) -> None:
        # In one batch, since a sync to disk for each would take most of the benchmark's time.
        with warnings.catch_warnings(action="ignore", category=BrainWarning), brain._brain.transaction():
            for number in range(outcomes):
                name = self._words[number % (self.size["pathways"] - self.size["lessons"])]
                brain.record(f"habit:{name}", ok=self._dice.random() < 0.8, note=self.text(8))
