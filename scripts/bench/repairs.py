"""Replay real agent sessions through the hook, and score what cures and repairs would have done.

    python repairs.py FOLDER [PROJECT...]

repeats   labelled mistakes whose cause occurred earlier in the same project
cured     repeats that zsh refused, in a session that would have begun with the cure for that
absent    those of the cured that looked for files which were not there, and so would still find none
repaired  other repeats that the hook rewrites
approved  other repeats that lacked what the project's virtual environment held, once that cure is approved
removed   the share of repeats that are cured or repaired; `with_approved` adds the last kind
changed   successful calls that the hook rewrites
hidden    calls that it rewrites which reported success, but whose output shows the error

The sessions come without their disks, so `Disk` builds a stand-in for the probes. No command is run.
"""

import json
import os
import re
import sys
import tempfile
from collections import Counter
from contextlib import suppress
from pathlib import Path

from common import Row, rows, scratch_brain, share

from brain._features.repairs.session import set_up
from brain._senses import consent
from brain._senses.hook import calls, prevention
from brain._senses.hosts import claude_code
from brain._senses.repair.disk import project_root
from brain._senses.shell.parser import Step, parse
from brain._senses.shell.pitfalls import outside_environment

ERROR = re.compile(r"^\(eval\):|No such file|unknown revision|cannot access", re.MULTILINE)
ZSH_ERRORS = {"glob": r"^\(eval\):\d+: no matches found: (.*)", "equals": r"^\(eval\):\d+: (=.*) not found"}
LACKED = re.compile(r"No module named '?(\w+)|(\S+): command not found|command not found: (\S+)")
IMPORTED = re.compile(r"(?:\bimport|\bfrom|-m) (\w+)")
PACKAGES = "lib/python3/site-packages"
LOOK_AT_FILES = ("cat", "cd", "find", "ls")
LOOK_AHEAD = 6  # The calls after a failure show where its files really were.


class Disk:
    """A scratch tree that holds what the history shows to exist, and nothing else.

    That is each working folder, and each path that a successful call named without a complaint. A virtual
    environment holds the programs that were ever run from it, and the modules that these imported.
    """

    def __init__(self, top: str, events: list[Row]) -> None:
        self.top = top
        folders = {posix(event["cwd"]) for event in events}
        for folder in sorted(folders, key=len):
            os.makedirs(top + folder, exist_ok=True)
            outer = [each for each in folders if folder.startswith(f"{each}/")]
            if not any(("worktrees/" in each) == ("worktrees/" in folder) for each in outer):
                os.makedirs(f"{top}{folder}/.git", exist_ok=True)
        for event in (each for each in events if each["ok"] and not LACKED.search(each["output"])):
            for step in parse(self.command(event), top + posix(event["cwd"])):
                if step.folder and step.words[0].endswith(f".venv/bin/{step.program}"):
                    self.add_environment(step)

    def add(self, event: Row) -> None:
        if not event["ok"] or ERROR.search(event["output"]) or "/dev/null" in event["command"]:
            return
        for step in parse(self.command(event), self.top + posix(event["cwd"])):
            if not step.folder or step.program in ("echo", "gh") or "-C" in step.words:
                continue
            if "--" in step.words and step.words[-1] not in event["output"]:
                continue  # After `--`, git says nothing of a missing path.
            for word in (each for each in step.words[1:] if "/" in each or step.program in LOOK_AT_FILES):
                path = os.path.normpath(os.path.join(step.folder, word.replace("*", "x")))
                if re.fullmatch(r"(?!-)[\w./@()\[\]*-]+", word) and path.startswith(f"{self.top}/"):
                    with suppress(OSError):
                        os.makedirs(path, exist_ok=True)

    def add_environment(self, step: Step) -> None:
        program = Path(step.folder or "", step.words[0])
        modules = IMPORTED.findall(f"{step.simple.text} {step.simple.document}")
        for path in ("pyvenv.cfg", f"bin/{step.program}", *(f"{PACKAGES}/{name}" for name in modules)):
            if program.is_relative_to(self.top):
                (program.parents[1] / path).mkdir(parents=True, exist_ok=True)

    def command(self, event: Row) -> str:
        """A call's command, with its absolute paths leading into this tree."""
        return re.sub(r"(?<![\w/.])(?:D:|/d)?/(?=Users/|home/|oh-my-posh)", f"{self.top}/", event["command"])


def posix(folder: str) -> str:
    return folder.replace("\\", "/").split(":")[-1]


def machine(event: Row) -> str:
    return "/".join(posix(event["cwd"]).split("/")[:3])


def replay(events: list[Row], labels: dict[str, Row], top: str) -> Counter[str]:
    tally: Counter[str] = Counter()
    disk, seen, started, learned = Disk(f"{top}/disk", events), set(), set(), 0
    with_zsh = {machine(event) for event in events if "(eval):" in event["output"]}
    with scratch_brain() as (brain, clock):
        root = str(brain.path)
        for at, event in enumerate(events):
            clock.advance(event["ts"])
            os.environ["SHELL"] = "zsh" if machine(event) in with_zsh else "bash"
            payload = {"session_id": event["session"], "cwd": disk.top + posix(event["cwd"])}
            is_new = event["session"] not in started
            if is_new or not events[at - 1]["ok"]:
                brain.observe(events[learned:at])
                brain.tick()
                learned = at
            if is_new:
                started.add(event["session"])
                set_up(root, claude_code.Hook(payload))
            for later in () if event["ok"] else events[at + 1 : at + 1 + LOOK_AHEAD]:
                disk.add(later)
            call = {"tool_name": "Bash", "tool_input": {"command": disk.command(event)}}
            answer = calls.before_call(root, claude_code.Hook(payload | call))
            is_repaired = "updatedInput" in answer.get("hookSpecificOutput", {})
            label = labels.get(event["id"], {})
            if label.get("class") == "mistake":
                if label["cause"] in seen:
                    tally.update(["repeats", *outcome(root, event, is_repaired, payload["cwd"])])
                seen.add(label["cause"])
            elif event["ok"] and ERROR.search(event["output"]):
                tally["hidden"] += is_repaired
            elif event["ok"]:
                tally.update(successes=1, changed=is_repaired)
            disk.add(event)
    return tally


def outcome(root: str, event: Row, is_repaired: bool, cwd: str) -> list[str]:
    for cure in prevention.cures_in_force(root, event["session"]).values():
        if cure in ZSH_ERRORS and (error := re.search(ZSH_ERRORS[cure], event["output"], re.MULTILINE)):
            return ["cured", "absent"] if "*" in error[1] and error[1][0] != "-" else ["cured"]
        if cure == "dot-venv" and is_in_environment(event, Path(project_root(cwd) or cwd, ".venv")):
            return ["approved"]
    return ["repaired"] if is_repaired else []


def is_in_environment(event: Row, folder: Path) -> bool:
    """Whether an environment holds all that a call lacked, and the call would look there."""
    lacked = ["".join(names) for names in LACKED.findall(event["output"])]
    is_held = all((folder / PACKAGES / name).exists() or (folder / "bin" / name).exists() for name in lacked)
    at_fault = [step for step in parse(event["command"]) if step.program in ("python", "python3", *lacked)]
    return bool(lacked and at_fault) and is_held and all(map(outside_environment, at_fault))


def figures(tally: Counter[str]) -> Row:
    counts = ("repeats", "cured", "absent", "repaired", "approved", "successes", "changed", "hidden")
    removed, repeats = tally["cured"] + tally["repaired"], tally["repeats"]
    shares = {
        "removed": share(removed, repeats),
        "with_approved": share(removed + tally["approved"], repeats),
    }
    return shares | {name: tally[name] for name in counts}


def main(folder: Path, names: list[str]) -> None:
    total: Counter[str] = Counter()
    for name in names or sorted(key.name.split(".")[0] for key in folder.glob("*.labels.jsonl")):
        labels = {row["id"]: row for row in rows(folder / f"{name}.labels.jsonl")}
        with tempfile.TemporaryDirectory() as top:
            os.environ.update(dict.fromkeys(("HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"), f"{top}/home"))
            os.environ["CLAUDE_ENV_FILE"] = f"{top}/setup.sh"
            for subject in (claude_code.NAME, "cure-dot-venv"):
                consent.record(subject, None, True)
            tally = replay(rows(folder / f"{name}.jsonl"), labels, top)
        print(json.dumps({"set": name, **figures(tally)}), flush=True)
        total += tally
    print(json.dumps({"set": "all", **figures(total)}))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
