"""How well standing preferences are recognised and grouped: guidelines.py MESSAGES_FOLDER [--semantic]"""

import json
import random
import sys
from collections import Counter
from pathlib import Path

from common import Row, rows, scratch_brain, share


def recorded(prompts: list[str]) -> Row:
    """How many of these prompts give a statement, once a tick has seen them."""
    with scratch_brain() as (brain, _):
        brain.observe(
            {"id": f"p{number}", "kind": "message", "speaker": "user", "text": prompt}
            for number, prompt in enumerate(prompts)
        )
        brain.tick()
        statements = brain.statements.list() + brain.statements.list(finished=True)
    found = {each.episode for each in statements} | {r.episode for each in statements for r in each.repeats}
    return {"prompts": len(prompts), "recorded": len(found), "share": share(len(found), len(prompts))}


def grouped(preferences: list[Row], *, semantic: bool, ticks: int) -> Row:
    """The statements arrive in random order, spread over this many ticks."""
    shuffled = random.Random(0).sample(preferences, len(preferences))
    topic = {}
    with scratch_brain() as (brain, _):
        (brain.path / "config.yaml").write_text(f"semantic:\n  enabled: {semantic}\n")
        for tick in range(ticks):
            for row in shuffled[tick::ticks]:
                topic[brain.statements.add(row["preference"], aspect="preference").id] = row["topic"]
            brain.tick()
        groups = [Counter(topic[id] for id in each.statements) for each in brain.guidelines.list()]
        contradictions = sum(entry.kind == "contradiction" for entry in brain.inbox.list())
    covered = sum(group.total() for group in groups)
    return {
        "groups": len(groups),
        "covered": share(covered, len(topic)),
        "purity": share(sum(max(group.values()) for group in groups), covered),
        "contradictions": contradictions,
    }


def typed_rules() -> dict[str, list[str]]:
    sets: dict[str, list[str]] = {}
    part = ""
    for line in Path(__file__).with_name("typed_rules.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            part = line.strip("[]")
        elif line[:1] in ("+", "-"):
            sets.setdefault(f"{'rules' if line[0] == '+' else 'look-alikes'}, {part}", []).append(line[2:])
    return sets


def main(folder: Path, *, semantic: bool) -> None:
    messages, preferences = rows(folder / "developer-messages.jsonl"), rows(folder / "preferences.jsonl")
    prompts = {
        "no preference": [row["text"] for row in messages if row["standing_preference"] == "no"],
        "a preference": [row["text"] for row in messages if row["standing_preference"] == "yes"],
        "preferences": [row["preference"] for row in preferences],
    }
    for name, texts in () if semantic else (prompts | typed_rules()).items():
        print(json.dumps({"set": name, **recorded(texts)}), flush=True)
    for name, ticks in (("grouped at once", 1), ("grouped over 20 ticks", 20)):
        print(json.dumps({"set": name, **grouped(preferences, semantic=semantic, ticks=ticks)}), flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), semantic="--semantic" in sys.argv)
