"""Installing into OpenClaw while its Gateway is down. test_hosts_live.py has the real one."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from conftest import BIN

EXPORT = Path(__file__).parents[1] / "captured/openclaw/session-branch.json"
CHECKLIST = "- Mail\r\n- `node brain/cortex/review.js review`\r\n- node cortex/review.js record x true\r\n"


@pytest.fixture(autouse=True)
def calls(tmp_path, project, monkeypatch):
    """A stand-in that answers as `openclaw` does without a Gateway. Returns the file that lists its calls."""
    program = tmp_path / "bin/openclaw"
    program.parent.mkdir()
    program.write_text(f"""#!/bin/sh
        echo "$*" >> {tmp_path}/calls
        case "$1 $2" in
        "agents list") echo '[{{"id": "main", "workspace": "{project}", "isDefault": true}}]' ;;
        "config set") ;;
        "sessions --agent") echo '{{"sessions": [{{"key": "agent:main:main", "updatedAt": 1}}]}}' ;;
        "sessions export-trajectory") echo '{{"outputDir": "{EXPORT.parent}"}}' ;;
        *) echo "Gateway not reachable" >&2; exit 1 ;;
        esac
    """)
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{program.parent}{os.pathsep}{os.environ['PATH']}")
    return tmp_path / "calls"


def test_the_files_go_in_and_come_out_and_the_rest_is_the_users_step(brain, project, home):
    (project / "HEARTBEAT.md").write_bytes(CHECKLIST.encode())

    steps = "\n".join(brain.hosts.install("openclaw").steps)

    assert "Start the Gateway" in steps
    assert "--replace-brainmd" in steps
    assert "heartbeat`" in (project / "HEARTBEAT.md").read_text()
    assert str(brain.path) in (home / ".openclaw/hooks/plainbrain-main/handler.js").read_text()
    brain.hosts.uninstall("openclaw")
    assert (project / "HEARTBEAT.md").read_bytes() == CHECKLIST.encode()
    assert sorted(path.name for path in [*project.iterdir(), *home.iterdir()]) == [".brain", "HEARTBEAT.md"]


def test_brainmds_calls_are_replaced_on_request(brain, project):
    (project / "AGENTS.md").write_text(CHECKLIST)

    brain.hosts.install("openclaw", replace_brainmd=True)

    ours = f"{BIN}/brain --brain {brain.path}"
    assert (project / "AGENTS.md").read_text().splitlines()[1:] == [
        f"- `{ours} review`",
        f"- {ours} record x true",
    ]


def test_the_job_exports_a_session_once_for_each_change(brain, calls):
    for _ in range(2):
        subprocess.run(
            [BIN / "brain-hook", "openclaw"],
            input=json.dumps({"hook_event_name": "job", "agent": "main"}),
            text=True,
        )

    assert calls.read_text().count("export-trajectory") == 1
    brain._brain.expire()
    assert [event.ok for event in brain._brain.activity.select(kinds=["command"])] == [True, False]
