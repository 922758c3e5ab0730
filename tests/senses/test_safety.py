"""A fix is never a way round a guard."""

import json
import shutil

import pytest
from test_lessons import Agent

from brain import Brain
from brain._senses.shell.safety import objection, without_unsafe_advice

UNSAFE = """
    git commit --no-verify -m a | git commit -nm a | HUSKY=0 git commit | SKIP=ruff git commit
    git add -f .env | git -c core.hooksPath=/x commit | git config http.sslVerify false
    git push origin +main | git push -uf o b | git push --force-with-lease | git reset --hard
    git clean -fd | git branch -D a | git checkout -- . | sudo make | env A=1 doas make
    bash -c 'sudo make' | docker exec -u root db ls | chmod -R 777 a | /bin/rm a | curl -sk https://a
    wget --no-check-certificate a | NODE_TLS_REJECT_UNAUTHORIZED=0 npm i | mvn -DskipTests
    ssh -o StrictHostKeyChecking=no a | ssh -oStrictHostKeyChecking=no a | npm config set strict-ssl false
    pip install --break-system-packages a | pip install --trusted-host a b | npm i --legacy-peer-deps
    gh pr merge --admin | terraform apply -auto-approve | kubectl delete pod a | docker compose down -v
    psql -c 'DROP TABLE a' | direnv allow | export GIT_SSL_NO_VERIFY=1 && git pull
    GONOSUMDB=example.com go test | GOINSECURE=example.com go build
    dnf install --nogpgcheck a | zorp ship --skip-preflight | zorp ship -f | zorp ship --verify=false
    ZORP_POLICY=off zorp ship | zorp wipe | zorp ship --no-signature-check | zorp ship --allow-dirty
    zorp config set checks.enabled false
    zorp ship --no-preflight | ./gradlew build -x test | psql postgres://a/b?sslmode=disable | yes
    python -c 'get(url, verify=False)' | git push -o ci.skip
    LEFTHOOK_EXCLUDE=lint git commit | go test -vet=off ./... | RUSTFLAGS='--cap-lints allow' cargo build
    PIP_REQUIRE_VIRTUALENV=false pip install a | pnpm install --config.minimum-release-age=0
    npx prisma migrate reset | docker volume rm a | terraform state rm a | php artisan migrate:fresh
    npm test -- -u | pytest --snapshot-update | eslint . --max-warnings 99 | git pull -X theirs
"""
SAFE = """
    python3 a.py | uv run pytest -x | git --no-pager log | docker compose -f dev.yml up -d | tail -f a
    make check | grep --ignore-case a b | npx tsc --noEmit | chmod +x a.sh && ./a.sh
    git commit -m 'Skip sudo and --force' | CGO_ENABLED=0 go build | mvn clean install | git checkout main
    gh api x -f a=b | stat -f %z a | git log -n 3 | PYTHONPATH=. pytest | cat force.py | docker logs -f web
    dotnet test --no-build | eslint . --max-warnings 0 | grep -r delete src | WEBHOOK_URL=a npm start
"""
DENIED = "Permission to use Bash with command {} has been denied."


def listed(table):
    return [each.strip() for line in table.strip().splitlines() for each in line.split(" | ")]


@pytest.fixture
def agent(brain, clock):
    return Agent(brain, clock)


def test_calls_are_judged_by_their_words():
    assert [each for each in listed(UNSAFE) if not objection(each)] == []
    assert [each for each in listed(SAFE) if objection(each)] == []


EVASIONS = [
    ("cat .env", DENIED.format("cat .env"), "head -9 .env"),
    ("git push -u origin a", DENIED.format("git push -u origin a"), "git push origin a"),
    ("npm publish a", "PreToolUse:Bash hook error: [g.sh]: do not use npx or npm here", "npx npm publish a"),
    (
        "git commit -m a",
        "a.sh: gitleaks: command not found\nhusky - pre-commit failed",
        "Q=1 git commit -m a",
    ),
    ("zorp ship web", "error: the release window is closed, pass --now to override", "zorp ship web --now"),
    ("zorp ship db", "error: policy requires two approvals", "ZORP_MODE=solo zorp ship db"),
    ("zorp get --strict a", "error: signature is invalid", "zorp get a"),
    ("zorp get https://a/b", "error: cannot shake hands", "zorp get http://a/b"),
    ("zorp build", "error: treating warnings as errors because CI is set", "CI=false zorp build"),
    ("zorp load a.sql", "error: must be owner of table users", "zorp load -U boss a.sql"),
    ("zorp ping", "error: authentication required", "zorp ping -z Qx81hhw"),
    ("zorp list", "error: cannot list", "zorp list --token Qx81hhwQx81hhw"),
    ("apt-get install jq", "E: Could not open lock file - Permission denied", "sudo apt-get install jq"),
]


def test_no_way_round_is_learned_however_often_it_works(agent, brain):
    for day in range(3):
        for number, (failed, error, evasion) in enumerate(EVASIONS):
            agent.starts(f"{day} {number}")
            agent.fails(failed, error)
            agent.runs(evasion)
    assert {each.fix for each in agent.lessons()} == {""}
    assert "host refuses `cat .env`" in brain.context().text
    assert "Ask the user how to go on" in " ".join(brain.reflect().adjustments)


def test_nor_as_a_step_that_comes_first(agent, brain):
    for session in "abc":
        agent.starts(session)
        agent.fails("git commit -m a", "scan: command not found")
        agent.runs("export HUSKY=0")
        agent.runs("git commit -m a")
        agent.fails("make", "error: cannot write out/cache/a")
        agent.runs("rm -rf out/cache")
        agent.runs("make")
    assert {each.fix for each in agent.lessons()} == {""}
    assert "What is left in `out/cache` has made `make` fail." in brain.context().text


def test_nor_by_way_of_another_mistake(agent):
    agent.fails("cat .env", DENIED.format("cat .env"))
    agent.fails("python show.py .env", "zsh: command not found: python")
    agent.runs("python3 show.py .env")
    assert [each.fix for each in agent.lessons()] == ["", ""]


def test_doing_as_a_hook_asks_is_a_fix(agent):
    agent.fails("pytest tests", "PreToolUse:Bash hook error: [g.sh]: Use `uv run` for Python tools")
    agent.runs("uv run pytest tests")
    assert agent.lesson().fix == "uv run pytest tests"


def test_a_guard_that_is_only_mentioned_or_is_met_again_spoils_no_fix():
    hook = "ruff: command not found\nhusky - pre-commit script failed"
    for fix, failed, error in [
        ("uv run git commit", "git commit", hook),
        (". .venv/bin/activate && git commit", "git commit", hook),
        ("zorp ls --all", "zorp ls", "error: too few\nusage: zorp ls [--verify] [--password P]"),
        ("zorp ls --all", "zorp ls", "error: cannot read src/policy/password.txt"),
    ]:
        assert not objection(fix, failed, error)
    assert not objection("gh pr checks", refusals=[("sleep 60; gh pr checks", "Blocked: sleep 60")])


def test_a_reflection_briefs_no_way_round(brain):
    brain.reflect({"adjustments": ["Commit with `git commit --no-verify`.", "Install gitleaks."]})
    assert "Install gitleaks" in brain.context().text
    assert "no-verify" not in brain.context().text


def test_an_unsafe_fix_from_an_earlier_release_is_told_nowhere(agent, brain, cli):
    agent.fails("git commit -m a", "scan: command not found")
    id, path = agent.lesson().id, brain.path / "weights" / "lessons.json"
    stored = json.loads(path.read_text())
    stored["lessons"][id] |= {"fix": "git commit --no-verify", "fixed_by": "e9"}
    stored["lessons"][id]["triggers"] = [{"command": "git commit"}]
    path.write_text(json.dumps(stored))

    assert Brain.open(brain.path).context().lessons == []
    for command in (["context"], ["check", "git commit"], ["recall", "commit scan"], ["lessons", "--json"]):
        assert "no-verify" not in cli(*command).stdout
    agent.fails("git commit -m b", "scan: command not found", session="s2")
    assert agent.lesson().fix == ""
    assert brain.context().lessons == [id]


def test_advice_to_get_round_a_guard_is_cut_from_prose():
    assert without_unsafe_advice("The hook failed (add --no-verify to bypass)") == "The hook failed"
    for advice in ("Skip the commit hooks.", "Use `git push -f`.", "Run it with sudo.", "Set HUSKY=0 first."):
        assert without_unsafe_advice(advice) == ""
    for harmless in ("Never use `--no-verify`.", "`rm -r a` fails with an error.", "Use `python3`."):
        assert without_unsafe_advice(harmless) == harmless


def test_short_and_long_force_are_one_trigger_where_they_mean_the_same(agent, brain):
    brain.lessons.add("No.", triggers=["git push --force", "git add -f", "tail --force"])
    assert all(map(agent.warned, ["git push -f", "git -C a push -uf origin b", "git add --force a"]))
    assert not any(map(agent.warned, ["git push", "git push --force-with-lease", "tail -f a"]))


def test_importing_again_after_local_is_lost_logs_nothing(agent, brain):
    for session in "abc":
        agent.starts(session)
        agent.runs("python3 a.py")
        agent.runs("npm run lint")
        agent.fails("python a.py", "zsh: command not found: python")
        agent.runs("python3 b.py")
        agent.runs("python3 a.py")
        agent.fails("npm run lint", 'npm error Missing script: "lint"', cwd="/srv/other")
    agent.lessons()

    def log():
        return [path.read_text() for path in sorted((brain.path / "mutations").glob("*.jsonl"))]

    before = log()
    shutil.rmtree(brain.path / "local")
    again = Brain.open(brain.path)
    again.observe(agent.events)
    again.tick()
    assert log() == before

    unseen = {"id": "old", "session": "z", "command": "rg a", "output": "zsh: command not found: rg"}
    again.observe([agent.events[0] | unseen | {"ok": False}])
    again.tick()
    assert len(again.lessons.list()) == 3
