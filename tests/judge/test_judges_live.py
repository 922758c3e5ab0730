"""The presets against the real Claude Code and Codex: scripts/test-hosts FOLDER tests/test_judges_live.py"""

import json
import os

import pytest
from conftest import BIN
from real_hosts import ClaudeCode, Codex
from scripted_judges import say
from scripted_model import ScriptedModel

pytestmark = pytest.mark.live

WORDED = {"instruction": "Install packages with pnpm.", "covers": [1, 2], "contradictions": []}
TOO_LOW = {"type": "invalid_request_error", "message": "Your credit balance is too low"}
NO_QUOTA = {"type": "insufficient_quota", "code": "insufficient_quota", "message": "You exceeded your quota"}


@pytest.fixture
def draft_with(brain, clock, cli, home, project, tmp_path):
    """Runs `guidelines draft` with a preset whose model plays one step, and returns what it printed."""
    say(brain, clock, "always use pnpm", "we use pnpm here, not npm")

    def draft(kind, preset, step):
        with ScriptedModel() as model:
            host = kind(home, project, model)
            model.play(step)
            (tmp_path / preset).symlink_to(host.executable)
            path = os.pathsep.join([str(tmp_path), str(BIN), host.env["PATH"]])
            done = cli.process("guidelines", "draft", env=host.env | {"PATH": path, "BRAIN_JUDGE": preset})
        return done.stdout + done.stderr

    return draft


@pytest.mark.parametrize(
    ("kind", "preset", "step"),
    [
        (ClaudeCode, "claude", {"tool": "StructuredOutput", "input": WORDED}),
        (Codex, "codex", {"text": json.dumps(WORDED)}),
    ],
)
def test_a_preset_words_a_draft(draft_with, kind, preset, step):
    assert WORDED["instruction"] in draft_with(kind, preset, step)


@pytest.mark.parametrize(
    ("kind", "preset", "step"),
    [
        (ClaudeCode, "claude", {"status": 400, "body": {"type": "error", "error": TOO_LOW}}),
        (Codex, "codex", {"status": 429, "body": {"error": NO_QUOTA}}),
    ],
)
def test_a_preset_without_credit_is_paused(draft_with, kind, preset, step):
    assert "paused for 30 minutes: no credit" in draft_with(kind, preset, step)
