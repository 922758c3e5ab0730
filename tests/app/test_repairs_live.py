"""Cures and repairs on each real host, under its permission rules. Run with scripts/test-hosts."""

import json
import shutil

import pytest
from real_hosts import ClaudeCode, Codex, Copilot, Gemini, OpenCode
from test_hosts_live import brain, model, wired  # noqa: F401

from brain import Brain

pytestmark = pytest.mark.live

MISTAKE = "cat api/allowed.txt"


class RuledClaudeCode(ClaudeCode):
    def arguments(self, prompt):
        rules = ["--allowedTools", "Bash(cat:*)", "Bash(cd:*)", "Bash(grep:*)", "Bash(echo:*)"]
        rules += ["Bash(tar:*)"]
        denied = ["--disallowedTools", "Bash(cat api/denied.txt)", "Bash(cat api/[id]/denied.txt)"]
        denied += ["Bash(tar cf c.tar:*)"]
        return ["-p", prompt, *rules, *denied, "--permission-mode", "default", "--output-format", "json"]

    def in_api(self, *commands):
        return [step for each in commands for step in map(self.shell, (f"cd '{self.project}/api'", each))]


class RuledCodex(Codex):
    def configure(self):
        super().configure()
        rules = {"allow": "api/allowed.txt", "forbidden": "api/denied.txt"}
        lines = [f'prefix_rule(pattern=["cat", "{path}"], decision="{say}")' for say, path in rules.items()]
        lines.append('prefix_rule(pattern=["tar", "cf", "c.tar"], decision="forbidden")')
        self.write(".codex/rules/default.rules", "\n".join(lines))

    def in_api(self, *commands):
        folder = {"workdir": str(self.project / "api")}
        return [{"tool": self.shell_tool, "input": {"cmd": each} | folder} for each in commands]


class RuledGemini(Gemini):
    def configure(self):
        super().configure()
        rules = [("cat api/denied.txt", "deny", 200), ("cat", "allow", 100), ("cd", "allow", 100)]
        rules += [("tar cf c.tar", "deny", 200), ("tar", "allow", 100)]
        rule = '[[rule]]\ntoolName = "{}"\ncommandPrefix = "{}"\ndecision = "{}"\npriority = {}\n'
        self.write(".gemini/policies/rules.toml", "".join(rule.format(self.shell_tool, *r) for r in rules))

    def arguments(self, prompt):
        return ["-m", "gemini-2.5-flash", "-p", prompt]

    def in_api(self, *commands):
        return [{"tool": self.shell_tool, "input": {"command": each, "dir_path": "api"}} for each in commands]


class RuledCopilot(Copilot):
    def configure(self):
        super().configure()
        del self.env["COPILOT_ALLOW_ALL"]
        self.write(".copilot/config.json", {"trustedFolders": [str(self.project)]})

    def arguments(self, prompt):
        rules = ["--allow-tool", "shell(cat)", "--deny-tool", "shell(cat api/denied.txt)"]
        return ["-p", prompt, "-C", "api", "--add-dir", self.project, *rules]

    def in_api(self, *commands):
        return [*map(self.shell, commands)]  # Each call starts in the session's folder.


class RuledOpenCode(OpenCode):
    def configure(self):
        super().configure()
        rules = {"*": "allow", "cat api/denied.txt": "deny"}
        self.env["OPENCODE_PERMISSION"] = json.dumps({"bash": rules})

    def in_api(self, *commands):
        folder = {"workdir": str(self.project / "api")}
        return [{"tool": self.shell_tool, "input": {"command": each} | folder} for each in commands]


@pytest.fixture(autouse=True)
def files(project):
    (project / "api/[id]").mkdir(parents=True)
    for name, text in {"allowed": "open-words", "denied": "shut-words", "[id]/denied": "shut-words"}.items():
        (project / f"api/{name}.txt").write_text(text)


def events(project):
    opened = Brain.open(project)
    opened.tick()
    return opened._brain.activity.select(kinds=["command"])


@pytest.mark.parametrize("kind", [RuledClaudeCode, RuledCodex, RuledGemini, RuledCopilot, RuledOpenCode])
def test_an_allowed_call_is_repaired_and_a_denied_one_stays_denied(kind, home, project, model):  # noqa: F811
    host = wired(kind, home, project, model, "--repair", "--yes")

    first = host.run("Read", *host.in_api(MISTAKE))
    second = host.run("Read again", *host.in_api(MISTAKE, "cat api/denied.txt"))

    assert "open-words" not in first[-1]
    assert "open-words" in second[-1]
    assert "plainbrain repaired this call" in second[-1]
    assert "shut-words" not in second[-1]
    brain(host, "tick")
    reads = [(each.command, each.ok, each.rewritten) for each in events(project) if MISTAKE in each.command]
    assert reads == [(MISTAKE, False, None), (f"cd {project} && {MISTAKE}", True, True)]
    assert "1 failure prevented" in brain(host, "status")


@pytest.mark.parametrize("kind", [RuledClaudeCode, RuledCodex, RuledGemini])
def test_a_cd_that_has_happened_is_repaired_under_the_same_rules(kind, home, project, model):  # noqa: F811
    host = wired(kind, home, project, model, "--repair", "--yes")

    host.run("Pack", *host.in_api(*(f"cd api && tar cf {name}.tar allowed.txt" for name in "abc")))

    assert [each.name for each in project.glob("**/*.tar")] == ["b.tar"]  # One teaches, and one is denied.


def test_zsh_is_repaired_in_the_session_that_fails_and_cured_in_the_next(home, project, model):  # noqa: F811
    host = wired(RuledClaudeCode, home, project, model, "--repair", "--yes")
    host.env["SHELL"] = shutil.which("zsh")
    search, denied = host.shell("grep -r open --include=*.txt api"), host.shell("cat api/[id]/denied.txt")

    first = host.run("Search", search, search, denied)
    second = host.run("Search again", search, denied)

    assert "no matches found" in first[1]
    assert "open-words" in first[2]
    assert "shell is set up so that zsh" in second[0]
    assert "open-words" in second[1]
    assert "plainbrain repaired" not in second[-1]
    assert "shut-words" not in first[-1] + second[-1]
    assert "2 failures prevented" in brain(host, "status")
