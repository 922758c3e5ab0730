"""`brain install --repair`: the user's consent, kept outside the brain."""

from pathlib import Path

import pytest
from conftest import tracked

from brain._senses import consent


def test_consent_is_for_one_host_and_brain_and_lasts_until_it_is_withdrawn(brain, cli, home):
    root, before = str(brain.path), tracked(brain)
    assert "--yes" in cli("install", "claude-code", "--repair", status=2).output
    assert "repairs on" in cli("install", "claude-code", "--repair", "--dry-run").stdout
    assert consent.answer("claude-code", root) is None

    cli("install", "claude-code", "--repair", "--yes")
    cli("install", "claude-code")
    assert consent.answer("claude-code", root)
    assert not consent.answer("codex", root)
    assert not consent.answer("claude-code", str(home))
    assert tracked(brain) == before

    cli("install", "claude-code", "--no-repair")
    assert consent.answer("claude-code", root) is False
    cli("uninstall", "claude-code")
    assert not Path(consent.path()).exists()


def test_a_project_can_opt_out_of_consent_for_all(brain, cli, home):
    consent.record("codex", None, True)
    cli("install", "codex", "--no-repair")
    assert (consent.answer("codex", str(home)), consent.answer("codex", str(brain.path))) == (True, False)

    cli("install", "codex", "--repair", "--yes")
    consent.record("codex", None, False)
    assert not consent.answer("codex", str(brain.path))


def test_only_the_user_consents_and_only_where_a_host_allows_it(brain, cli, monkeypatch):
    assert "is for claude-code" in cli("install", "cron", "--repair", "--yes", status=2).output
    monkeypatch.setenv("BRAIN_RUN", "1")
    assert "Only the user" in cli("install", "codex", "--repair", "--yes", status=3).output


@pytest.mark.parametrize("text", ['{"codex": {"*": true}', '{"codex": true}', "[]"])
def test_a_damaged_file_allows_nothing_and_is_not_overwritten(brain, cli, text):
    path = Path(consent.path())
    path.parent.mkdir(parents=True)
    path.write_text(text)

    assert not consent.answer("codex", str(brain.path))
    assert "consent.json cannot be read" in cli("install", "codex", "--repair", "--yes", status=3).output
    assert path.read_text() == text
