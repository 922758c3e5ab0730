"""Sessions of Claude Code as its hooks see them, played from a history's own calls and prompts."""

import json
import os
import random
from collections import Counter
from collections.abc import Callable
from datetime import datetime, timedelta
from itertools import cycle, groupby
from pathlib import Path
from typing import Generic, TypeVar

from common import Clock, Row, rows

from brain import Brain

Cost = TypeVar("Cost")
CALLS_A_TURN = 5


def history(paths: list[Path], project: Path) -> list[Row]:
    """The events of these files in order, moved to `project` from the folder in which most happened."""
    events = sorted((event for path in paths for event in rows(path)), key=lambda event: event["ts"])
    [(folder, _)] = Counter(event["cwd"] for event in events if "cwd" in event).most_common(1)
    old, new = (json.dumps(str(each))[1:-1] for each in (folder, project))
    return [json.loads(json.dumps(event).replace(old, new)) for event in events]


def learn(events: list[Row], path: Path) -> None:
    """Make the brain that a tick a day learns from these events."""
    brain = Brain.init(path, clock=(clock := Clock()))
    for _, day in groupby(events, key=lambda event: event["ts"][:10]):
        batch = list(day)
        clock.advance(batch[-1]["ts"])
        brain.observe(batch)
        brain.tick()


def advance(**span: float) -> datetime:
    """Move the clock of every process that is started from now on."""
    now = datetime.fromisoformat(os.environ["BRAIN_NOW"]) + timedelta(**span)
    os.environ["BRAIN_NOW"] = now.isoformat()
    return now


class Sessions(Generic[Cost]):
    """Each public method leads up to one moment, and returns what `run` says that its hook cost."""

    def __init__(self, events: list[Row], project: Path, run: Callable[[bytes], Cost]) -> None:
        drawn = random.Random(0).sample(events, len(events))
        self._worked = cycle(each for each in drawn if "command" in each and not _failed(each))
        self._failed = cycle(filter(_failed, drawn))
        self._prompts = cycle(each["text"] for each in drawn if each.get("speaker") == "user")
        self._project, self._run, self._id = project, run, ""

    def before(self) -> Cost:
        return self._fire("PreToolUse", **self._call(next(self._worked)))

    def after(self) -> Cost:
        return self._finish(next(self._worked))

    def prompt(self) -> Cost:
        return self._fire("UserPromptSubmit", prompt=next(self._prompts))

    def failure(self) -> Cost:
        for _ in range(CALLS_A_TURN):
            self.after()
        return self._finish(next(self._failed))

    def new_mistake(self) -> Cost:
        self.after()
        program = f"tool{os.urandom(4).hex()}"
        return self._finish(
            {"command": program, "exit_code": 127, "output": f"bash: {program}: command not found"}
        )

    def stop(self) -> Cost:
        self.after()
        return self._fire("Stop")

    def subagent(self) -> Cost:
        return self._fire("SubagentStart", agent_id=os.urandom(8).hex())

    def end(self) -> Cost:
        self._turn()
        cost, self._id = self._fire("SessionEnd"), ""
        return cost

    def start(self) -> Cost:
        """The first of a day, which also looks for decisions to tell the user of."""
        self.end()
        advance(days=1)
        return self._start()

    def start_after_a_crash(self) -> Cost:
        self._turn()
        return self._start()

    def _turn(self) -> None:
        self.prompt()
        self.failure()
        self.stop()

    def _start(self) -> Cost:
        advance(hours=1)
        self._id = os.urandom(16).hex()
        return self._fire("SessionStart", source="startup")

    def _call(self, event: Row) -> Row:
        arguments = {"command": event["command"]}
        return {"tool_name": "Bash", "tool_use_id": os.urandom(12).hex(), "tool_input": arguments}

    def _finish(self, event: Row) -> Cost:
        call, output = self._call(event), event.get("output", "")
        if _failed(event):
            output = f"Exit code {event.get('exit_code') or 1}\n{output}"
            cost = self._fire("PostToolUseFailure", **call, error=output)
        else:
            cost = self._fire("PostToolUse", **call, tool_response={"stdout": output})
        use = {"type": "tool_use", "id": call["tool_use_id"], "name": "Bash", "input": call["tool_input"]}
        self._transcribe("assistant", use)
        self._transcribe("user", {"tool_use_id": use["id"], "content": output, "is_error": _failed(event)})
        return cost

    def _transcribe(self, role: str, block: Row) -> None:
        where = {"sessionId": self._id, "cwd": str(self._project), "timestamp": os.environ["BRAIN_NOW"]}
        with self._transcript().open("a", encoding="utf-8") as file:
            file.write(json.dumps(where | {"type": role, "message": {"content": [block]}}) + "\n")

    def _transcript(self) -> Path:
        slug = "".join(c if c.isalnum() else "-" for c in str(self._project))
        (folder := Path.home() / ".claude" / "projects" / slug).mkdir(parents=True, exist_ok=True)
        return folder / f"{self._id}.jsonl"

    def _fire(self, event: str, **fields: object) -> Cost:
        if not self._id:
            self._start()
        advance(seconds=5)
        where = {
            "session_id": self._id,
            "cwd": str(self._project),
            "transcript_path": str(self._transcript()),
        }
        return self._run(json.dumps({"hook_event_name": event, **where, **fields}).encode())


def _failed(event: Row) -> bool:
    return "command" in event and (event.get("ok") is False or bool(event.get("exit_code")))
