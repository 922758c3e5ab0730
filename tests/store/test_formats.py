"""A brain written by any release opens whole. The fixtures are never edited: a new format adds a new one."""

import json
import shutil
from datetime import UTC, datetime
from pathlib import Path

import pytest
from conftest import tracked

from brain import Brain

FORMAT_1 = Path(__file__).parents[1] / "fixtures/format-1"


@pytest.fixture
def old(project, clock):
    clock.set(datetime(2026, 3, 12, 10, tzinfo=UTC))
    return Brain.open(shutil.copytree(FORMAT_1, project / ".brain"))


def test_format_1_opens_unchanged_and_verifies(old):
    before = tracked(old)
    verdict = old.history.verify()
    lines = sum(len(log.read_text(encoding="utf-8").splitlines()) for log in FORMAT_1.glob("mutations/*"))
    assert (verdict.ok, verdict.warnings, verdict.mutations) == (True, [], lines)
    assert tracked(old) == before


def test_format_1_replays_from_its_log_alone(old):
    before = tracked(old)
    for name, content in before.items():
        if b'"roster"' in content and not name.startswith("mutations/"):
            (old.path / name).unlink()
    old.history.rebuild()
    assert tracked(old) == before


def test_format_1_is_understood(old):
    briefing = old.context().text
    for said in ("small web shop", "Ask before pushing", "vim", "Use pnpm", "bulk-rename", "shop abroad"):
        assert said in briefing
    assert "date -d" not in briefing
    assert [advice.stop for advice in old.check("npm install")] == [True]
    assert old.pathways.get("habit:read-before-editing").weight == 0.7
    assert "GraphQL" in old.memory.recall("billing")[0].text
    assert old.memory.recall("staging cluster")[0].id == "chat:1"
    assert "chat:2" not in [hit.id for hit in old.memory.recall("forgotten")]
    assert (len(old.loops.list()), len(old.board.list()), len(old.insights.list())) == (2, 3, 1)
    assert "contradiction" in [decision.kind for decision in old.inbox.list()]


def test_format_1_goes_on_learning_and_keeps_unknown_fields(old):
    assert old.record("habit:read-before-editing", ok=True).fires == 11
    assert old.tick().errors == []
    content = json.loads((old.path / "weights/pathways.json").read_text(encoding="utf-8"))
    assert content["description"] == "The shop's pathways"
    assert content["pathways"]["habit:read-before-editing"]["owner"] == "ops"
