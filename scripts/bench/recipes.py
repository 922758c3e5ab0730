"""Replay real agent sessions in order, and score the recipes that each one's briefing held.

    python scripts/bench/recipes.py FOLDER [PROJECT...]

Each session's first test, lint and build call is found by a pattern that is not the product's. It is held
if it is a briefed command, less pipes, redirections and `cd`, where a placeholder stands for any operands.
Folders are not compared. Calls that fail count like any other.

held       first calls that a recipe in the briefing held
baseline   the same for the five commonest commands of earlier sessions
seen       first calls that any earlier call had made word for word
lines      recipes in a briefing, on average
"""

import json
import re
import sys
from collections import Counter
from pathlib import Path

from common import Row, rows, scratch_brain, share

from brain._senses.shell.lexer import split

JOBS = {
    "test": r"\b(test|pytest|vitest|jest)\b",
    "lint": r"\b(lint|eslint|ruff|vet|biome|check|prek|pre-commit)\b",
    "build": r"\bbuild\b",
}
NO_JOB = (
    r"(rtk )?(git|gh|ls|cat|grep|rg|find|echo|cd|rm|mkdir|test|sed|head|tail|wc|which|curl|cp|mv|for|if)\b"
)


def commands(event: Row) -> list[str]:
    """The commands of a call, less those that it pipes into and changes of folder."""
    simples = (each for each in split(event["command"]) if each.before != "|" and not each.substituted)
    return [" ".join(each.words) for each in simples if each.words[0] != "cd"]


def holds(recipe: str, command: str) -> bool:
    words = commands({"command": re.sub(r"<\w+>", "PLACEHOLDER", recipe)})[-1]
    return (
        re.fullmatch(re.escape(words).replace("PLACEHOLDER", r"[^-\s]\S*( [^-\s]\S*)*"), command) is not None
    )


def replay(events: list[Row]) -> Counter[str]:
    tally: Counter[str] = Counter()
    seen: Counter[str] = Counter()
    known: dict[str, tuple[list[str], list[str], set[str]]] = {}
    done: set[tuple[str, str]] = set()
    pending: list[Row] = []
    with scratch_brain() as (brain, clock):
        for event in events:
            clock.advance(event["ts"])
            if (session := event["session"]) not in known:
                brain.observe(pending)
                pending.clear()
                brain.tick()
                items = brain.context().items
                briefed = [each.command for each in brain.recipes.list() if each.id in items]
                known[session] = briefed, [command for command, _ in seen.most_common(5)], set(seen)
                tally.update(briefings=1, lines=len(briefed))
            briefed, commonest, earlier = known[session]
            for command in commands(event):
                start = " ".join(word for word in command.split()[:5] if "/" not in word)
                for job, pattern in JOBS.items():
                    if (
                        (session, job) not in done
                        and re.search(pattern, start)
                        and not re.match(NO_JOB, command)
                    ):
                        done.add((session, job))
                        tally["calls"] += 1
                        tally["held"] += any(holds(recipe, command) for recipe in briefed)
                        tally["baseline"] += command in commonest
                        tally["seen"] += command in earlier
            seen.update(commands(event))
            pending.append(event)
    return tally


def figures(tally: Counter[str]) -> Row:
    shares = {name: share(tally[name], tally["calls"]) for name in ("held", "baseline", "seen")}
    return {"calls": tally["calls"], **shares, "lines": round(share(tally["lines"], tally["briefings"]), 1)}


def main(folder: Path, names: list[str]) -> None:
    total: Counter[str] = Counter()
    for name in names or sorted(path.stem for path in folder.glob("*.jsonl") if "." not in path.stem):
        tally = replay(rows(folder / f"{name}.jsonl"))
        print(json.dumps({"set": name, **figures(tally)}), flush=True)
        total += tally
    print(json.dumps({"set": "all", **figures(total)}))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
