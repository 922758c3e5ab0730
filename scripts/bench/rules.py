"""Score the guidelines proposed from real prompts: rules.py FOLDER [--semantic] [--leave-one-out]

Nothing is approved. A proposal covers the rule that at least half of its prompts state. The first 20 count.

spared    times a rule was said again, after two earlier sessions, while a proposal already covered it
found     rules said in three or more sessions that a proposal covers at the end
on_point  proposals at the end that cover a rule, repeat no other, and fit in 200 characters
"""

import json
import sys
from collections import Counter, defaultdict
from functools import partial
from itertools import product
from math import prod
from pathlib import Path
from unittest.mock import patch

from common import Row, rows, scratch_brain, share

from brain import Brain
from brain._features.guidelines.repeats import grouping

# The finder's weights that matter most, each with a value on either side of the shipped one.
GRID = {"ENOUGH": (1.5, 2.0, 3.0), "PRACTICE_BONUS": (1.0, 2.0, 3.0)}
MEASURES = ("spared", "found", "on_point")


def covered(brain: Brain, labels: dict[str, list[str]]) -> list[str | None]:
    """For each proposal, the rule that it covers, if that is a new one."""
    rules: list[str | None] = []
    for proposal in [each for each in brain.guidelines.list() if each.state == "proposed"][:20]:
        votes = Counter(rule for prompt in proposal.prompts for rule in labels.get(prompt, ()))
        fitting = (rule for rule, count in votes.most_common() if 2 * count >= len(proposal.prompts))
        rule = next((rule for rule in fitting if rule not in rules), None)
        rules.append(rule if len(proposal.text) <= 200 else None)
    return rules


def replay(key: Path, *, semantic: bool) -> Counter[str]:
    """Score the project with this file of labels. A tick runs at the start of each session."""
    prompts = rows(key.with_name(key.name.replace(".labels", "")))
    labels = {row["id"]: row["rules"] for row in rows(key)}
    tally: Counter[str] = Counter()
    said_in: dict[str, set[str]] = defaultdict(set)
    known_at_start: dict[str, list[str | None]] = {}
    with scratch_brain() as (brain, clock):
        if semantic:
            (brain.path / "config.yaml").write_text("semantic:\n  enabled: true\n")
        for prompt in prompts:
            clock.advance(prompt["ts"])
            session = prompt["session"]
            if session not in known_at_start:
                brain.tick()
                known_at_start[session] = covered(brain, labels)
            for rule in labels.get(prompt["id"], ()):
                if len(said_in[rule] - {session}) >= 2:
                    tally["repeats"] += 1
                    tally["spared"] += rule in known_at_start[session]
                said_in[rule].add(session)
            brain.observe([prompt])
        brain.tick()
        final = covered(brain, labels)
    common = {rule for rule, sessions in said_in.items() if len(sessions) >= 3}
    tally.update(rules=len(common), found=len(common.intersection(final)))
    tally.update(proposals=len(final), on_point=sum(map(bool, final)))
    return tally


def figures(tally: Counter[str]) -> Row:
    return {
        "repeats": tally["repeats"],
        "spared": share(tally["spared"], tally["repeats"]),
        "rules": tally["rules"],
        "found": share(tally["found"], tally["rules"]),
        "proposals": tally["proposals"],
        "on_point": share(tally["on_point"], tally["proposals"]),
    }


def left_out(keys: list[Path], *, semantic: bool) -> dict[Path, Counter[str]]:
    """Each project's tally under the weights that give the other projects the best product of figures."""
    trials = []
    for values in product(*GRID.values()):
        with patch.dict(vars(grouping), zip(GRID, values, strict=True)):
            trials.append({key: replay(key, semantic=semantic) for key in keys})

    def merit(trial: dict[Path, Counter[str]], without: Path) -> float:
        others = figures(sum((tally for key, tally in trial.items() if key != without), Counter()))
        return prod(others[measure] for measure in MEASURES)

    return {key: max(trials, key=partial(merit, without=key))[key] for key in keys}


def main(folder: Path, *, semantic: bool, leave_one_out: bool) -> None:
    if not (keys := sorted(folder.glob("*.labels.jsonl"))):
        sys.exit(f"No *.labels.jsonl in {folder}.")
    if leave_one_out:
        tallies = left_out(keys, semantic=semantic)
    else:
        tallies = {key: replay(key, semantic=semantic) for key in keys}
    for key, tally in tallies.items():
        print(json.dumps({"set": key.name.removesuffix(".labels.jsonl"), **figures(tally)}))
    print(json.dumps({"set": "all", **figures(sum(tallies.values(), Counter()))}))


if __name__ == "__main__":
    main(Path(sys.argv[1]), semantic="--semantic" in sys.argv, leave_one_out="--leave-one-out" in sys.argv)
