"""Open everyday questions as loops, put one note to each, and count the closes.

    python scripts/bench/answers.py [--misses]

The notes are in answers.txt: plain answers, and near misses such as a reminder or "not yet".
"""

import json
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path

from common import scratch_brain


def cases() -> Iterator[tuple[str, str, str, bool]]:
    """The set, the question, the note, and whether it is an answer."""
    part, question = "tuning", ""
    for line in Path(__file__).with_suffix(".txt").read_text(encoding="utf-8").splitlines():
        mark, _, text = line.partition(" ")
        if mark == "=":
            part = text
        elif mark == "?":
            question = text
        elif mark in ("+", "-"):
            yield part, question, text, mark == "+"


def main(show_misses: bool) -> None:
    tallies: dict[str, Counter[str]] = defaultdict(Counter)
    with scratch_brain() as (brain, clock):
        for part, question, note, answers in cases():
            clock.advance(clock.now + timedelta(minutes=1))
            id = brain.loops.open(question).id
            brain.observe([{"kind": "note", "text": note}])
            brain.loops.scan()
            loop = brain.loops.get(id)
            outcome = "closed" if loop.resolved_by else "in the inbox" if loop.doubtful else "left open"
            tallies[part][f"{'answers' if answers else 'near misses'} {outcome}"] += 1
            if show_misses and outcome != ("closed" if answers else "left open"):
                print(f"{part}: {question} {'+' if answers else '-'} {note}: {outcome}")
            brain.loops.close(id)
    for part, tally in tallies.items():
        print(json.dumps({"set": part, **dict(sorted(tally.items()))}))


if __name__ == "__main__":
    main("--misses" in sys.argv[1:])
