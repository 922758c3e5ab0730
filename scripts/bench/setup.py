"""Time and memory of `brain setup` on invented transcripts of twenty projects. Linux only.

python scripts/bench/setup.py [--megabytes 500 2000] [--scratch FOLDER]
"""

import argparse
import json
import os
import re
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from common import Row
from synthetic import NOW, Inventor

PROJECTS = 20
BUDGET_MB = 200
EVENTS_A_SESSION = 100
# Most of a transcript is no call or message, but the host's own records and the files that were read.
OTHER_WORDS_AN_EVENT = 1_200


def invent(home: Path, megabytes: int) -> int:
    """Write Claude Code transcripts of this size, the busiest project eight times as large as the last."""
    inventor, events = Inventor(1), 0
    bulk = inventor.text(OTHER_WORDS_AN_EVENT)
    weights = [1 / (rank + 2.7) for rank in range(PROJECTS)]
    for number, weight in enumerate(weights):
        (project := home / f"project-{number}").mkdir()
        subprocess.run(["git", "init", "--quiet", project], check=True, env=environment(home))
        (folder := home / ".claude/projects" / re.sub(r"\W", "-", str(project))).mkdir(parents=True)
        left, start = megabytes * 1e6 * weight / sum(weights), NOW - timedelta(days=28)
        while left > 0:
            session = [*inventor.events(EVENTS_A_SESSION, start, start := start + timedelta(hours=2))]
            shared = {"sessionId": session[0]["session"], "cwd": str(project)}
            records = (shared | record for event in session for record in _records(event, bulk))
            path = folder / f"{shared['sessionId']}.jsonl"
            left -= path.write_text("".join(json.dumps(record) + "\n" for record in records))
            events += len(session)
    return events


def _records(event: Row, bulk: str) -> Iterator[Row]:
    when = {"timestamp": event["ts"]}
    if event["kind"] == "command":
        failed = bool(event["exit_code"])
        output = f"Exit code {event['exit_code']}\n" * failed + event["output"]
        use = {"type": "tool_use", "id": event["id"], "name": "Bash", "input": {"command": event["command"]}}
        result = {"type": "tool_result", "tool_use_id": event["id"], "content": output, "is_error": failed}
        yield when | {"type": "assistant", "message": {"content": [use]}}
        yield when | {"type": "user", "message": {"content": [result]}}
    else:
        yield when | {"type": "user", "promptId": event["id"], "message": {"content": event["text"]}}
    yield when | {"type": "attachment", "attachment": {"type": "file", "content": bulk}}


def environment(home: Path) -> dict[str, str]:
    return {"HOME": str(home), "PATH": os.defpath, "BRAIN_NOW": NOW.isoformat()}


def resident_mb(pid: str) -> float:
    """The resident memory of a process and all below it. Pages that they share count for each."""
    with suppress(OSError):
        own = int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * resource.getpagesize() / 1e6
        children = " ".join(path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/children"))
        # Until a child has started its own program, its memory is its parent's.
        started = (child for child in children.split() if _command(child) != _command(pid))
        return own + sum(map(resident_mb, started))
    return 0


def _command(pid: str) -> bytes:
    with suppress(OSError):
        return Path(f"/proc/{pid}/cmdline").read_bytes()
    return b""


def measure(home: Path) -> Row:
    command = [str(Path(sys.executable).with_name("brain")), "setup", "--yes", "--json"]
    started, before, peak = time.monotonic(), os.times(), 0.0
    with tempfile.TemporaryFile() as output:
        process = subprocess.Popen(command, cwd=home, env=environment(home), stdout=output)
        while process.poll() is None:
            peak = max(peak, resident_mb(str(process.pid)))
            time.sleep(0.05)
        output.seek(0)
        result = json.load(output)
    if result["problems"] or len(result["projects"]) != PROJECTS:
        sys.exit(f"The setup did not finish: {result['problems']}")
    cpu = sum(os.times()[2:4]) - sum(before[2:4])
    return {"seconds": round(time.monotonic() - started, 1), "cpu": round(cpu, 1), "peak_mb": round(peak)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, nargs="+", default=[500, 2000])
    parser.add_argument("--scratch", help="Where to write the transcripts, which are deleted afterwards.")
    arguments, peak = parser.parse_args(), 0
    for megabytes in arguments.megabytes:
        with tempfile.TemporaryDirectory(dir=arguments.scratch) as home:
            size = {"megabytes": megabytes, "events": invent(Path(home), megabytes)}
            first, again = measure(Path(home)), measure(Path(home))
        print(json.dumps(size | first | {"again_seconds": again["seconds"]}), flush=True)
        peak = max(peak, first["peak_mb"])
    sys.exit(peak > BUDGET_MB)


if __name__ == "__main__":
    main()
