"""Checks on each real host. Run with scripts/test-hosts."""

import pytest
from conftest import git
from real_hosts import WITH_HOOKS, OpenCode
from scripted_model import ScriptedModel
from test_hosts_live import brain, wired

from brain import Brain

pytestmark = [pytest.mark.live, pytest.mark.parametrize("kind", WITH_HOOKS)]


@pytest.fixture
def host(kind, home, project):
    with ScriptedModel() as model:
        yield wired(kind, home, project, model)


def test_calls_are_refused_until_their_checks_are_met(host, project):
    (project / "lint.sh").write_text("test -e fixed\n")
    git(project, "add", "lint.sh")
    git(project, "commit", "-m", "First")
    git(host.home, "init", "--bare", "remote")
    git(project, "remote", "add", "origin", host.home / "remote")
    brain(host, "guidelines", "add", "Lint before pushing", "--before", "git push", "--needs", "sh lint.sh")
    brain(host, "guidelines", "add", "Make no folders", "--never", "mkdir")
    brain(host, "guidelines", "add", "Update the changelog first", "--before", "git tag")
    lines = [
        *("git push origin HEAD:unlinted", "sh lint.sh", "git push origin HEAD:failed"),
        *("sh lint.sh | tail", "git push origin HEAD:hidden"),
        *("touch fixed", "sh lint.sh", "git add fixed", "git push origin HEAD:linted"),
        *("touch edited", "git push origin HEAD:stale", "sh lint.sh && git push origin HEAD:chained"),
        *("true && mkdir made", "git tag unread", "git tag read"),
    ]

    requests = host.run("Ship it", *map(host.shell, lines))

    assert "Run `sh lint.sh`" in requests[1]
    assert "guidelines waive" not in requests[-1]
    assert git(host.home / "remote", "branch").split() == ["chained", "linted"]
    assert git(project, "tag").split() == ["read"]
    assert not (project / "made").exists()
    brain(host, "tick")
    learned = Brain.open(project)
    assert sorted(each.fired for each in learned.guidelines.list()) == [1, 1, 4]
    assert [each.command for each in learned._brain.activity.select() if each.ok is False] == ["sh lint.sh"]


def test_an_agent_that_edited_is_sent_back_once(host, project):
    if isinstance(host, OpenCode):
        pytest.skip("a plugin cannot hold OpenCode's agent back")
    brain(host, "guidelines", "add", "Run the tests", "--at-finish", "--needs", "sh test.sh")

    looked = host.run("Look", host.shell("ls"))
    edited = host.run("Edit", host.shell("touch one"), {"text": "Done."}, host.shell("touch two"))

    assert len(looked) == 2
    assert ["plainbrain check" in request for request in edited] == [False, False, True, True]
    brain(host, "tick")
    events = Brain.open(project)._brain.activity.select()
    assert [each.text for each in events if each.speaker == "user"] == ["Look", "Edit"]
