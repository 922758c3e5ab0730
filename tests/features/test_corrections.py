"""Lessons that come from what made a call work, and what must never become one."""

import json

import pytest
from test_lessons import NO_PYTHON, Agent
from test_mistakes import cause

from brain._features.lessons.advice import active

# A failing call, its output, the calls that follow with the fix last, a later call to warn of, and one to
# spare. `{}` differs from one session to the next.
MISTAKES = [
    (
        "npx jest {}.test.js",
        "Command timed out after 2m 0s\nTests: 4 passed\nWatch Usage: Press w to show more.",
        ["npx jest --watchAll=false {}.test.js"],
        "npx jest c.test.js",
        "npx jest --watchAll=false c.test.js",
    ),
    (
        "go test ./{}/...",
        "# shop/db\nBinary was compiled with 'CGO_ENABLED=0', go-sqlite3 is a stub\n--- FAIL: TestOpen "
        "(0.00s)\nFAIL",
        ["CGO_ENABLED=1 go test ./{}/..."],
        "go test ./c/...",
        "CGO_ENABLED=1 go test ./c/...",
    ),
    (
        "cargo test {}",
        "error[E0432]: unresolved import `tokio::net`\n --> src/net.rs:3:5\nnote: the item is gated "
        "behind the `net` feature",
        ["cargo test --all-features {}"],
        "cargo test c",
        "cargo test --all-features c",
    ),
    (
        "mvn test -Dtest={}",
        "[ERROR] Failed to execute goal on project api: Could not resolve dependencies for project "
        "com.shop:api:jar:1.0\n[INFO] BUILD FAILURE",
        ["mvn test -Dtest={} -pl api -am"],
        "mvn test -Dtest=c",
        "mvn test -pl api -am -Dtest=c",
    ),
    (
        "rspec spec/{}_spec.rb",
        "An error occurred while loading ./spec/spec_helper.rb.\nNameError: uninitialized constant "
        "Bundler\n0 examples, 0 failures, 1 error occurred outside of examples",
        ["bundle exec rspec spec/{}_spec.rb"],
        "rspec spec/c_spec.rb",
        "bundle exec rspec spec/c_spec.rb",
    ),
    (
        "php artisan migrate --path={}",
        "SQLSTATE[HY000] [2002] php_network_getaddresses: getaddrinfo for mysql failed: Name or "
        "service not known",
        ["docker compose exec app php artisan migrate --path={}"],
        "php artisan migrate",
        "docker compose exec app php artisan migrate",
    ),
    (
        "kubectl get pods -l app={}",
        "The connection to the server localhost:8080 was refused - did you specify the right host or port?",
        ["KUBECONFIG=ops/kube.yaml kubectl get pods -l app={}"],
        "kubectl get pods",
        "KUBECONFIG=ops/kube.yaml kubectl get pods",
    ),
    (
        "terraform plan -target=module.{}",
        "Error: No value for required variable\n  on variables.tf line 1:\nThe root module input "
        'variable "region" is not set',
        ["terraform plan -var-file=dev.tfvars -target=module.{}"],
        "terraform plan",
        "terraform plan -var-file=dev.tfvars",
    ),
    (
        "aws s3 ls s3://{}",
        'You must specify a region. You can also configure your region by running "aws configure".',
        ["aws s3 ls s3://{} --region eu-west-1"],
        "aws s3 ls",
        "aws s3 ls --region eu-west-1",
    ),
    (
        "mix test test/{}_test.exs",
        "** (Mix) The database for Shop.Repo couldn't be created: killed\ntcp connect "
        "(localhost:5432): connection refused - :econnrefused",
        ["pg_isready", "brew services start postgresql@16", "mix test test/{}_test.exs"],
        "mix test",
        "brew services start postgresql@16 && mix test",
    ),
    (
        "dotnet ef migrations add {}",
        "Unable to create a 'DbContext' of type ''. The exception 'Unable to resolve service' was thrown",
        ["dotnet ef migrations add {} --startup-project ../Api"],
        "dotnet ef migrations add c",
        "dotnet ef migrations add c --startup-project ../Api",
    ),
    (
        "flutter test test/{}_test.dart",
        "The current Dart SDK version is 3.1.0.\nBecause shop requires SDK version ^3.5.0, version "
        "solving failed.",
        ["fvm flutter test test/{}_test.dart"],
        "flutter test",
        "fvm flutter test",
    ),
    (
        "swift test --filter {}",
        "error: Could not find Package.swift in this directory or any of its parent directories.",
        ["cd Core && swift test --filter {}"],
        "swift test",
        "cd Core && swift test",
    ),
    (
        "bazel tests //{}:all",
        "Command 'tests' not found. Try 'bazel help'.\nDid you mean 'test'?",
        ["bazel test //{}:all"],
        "bazel tests //c:all",
        "bazel test //c:all",
    ),
    (
        "poetry shell",
        "Looks like you're trying to use a Poetry command that is not available.\nSince Poetry 2.0.0, "
        "the shell command is not installed by default. Use `poetry env activate` instead.",
        ["poetry env activate"],
        "poetry shell",
        "poetry env activate",
    ),
    (
        "ctest -R {}",
        "Test project /srv/shop\nNo tests were found!!!",
        ["ctest --test-dir build -R {}"],
        "ctest",
        "ctest --test-dir build",
    ),
    (
        "git rebase --continue",
        "Command timed out after 2m 0s\nVim: Warning: Output is not to a terminal",
        ["GIT_EDITOR=true git rebase --continue"],
        "git rebase --continue",
        "GIT_EDITOR=true git rebase --continue",
    ),
    (
        "node scripts/{}.js",
        "file:///srv/shop/scripts/lib.js:4\nconst keys = Object.groupBy(rows, f)\nTypeError: "
        "Object.groupBy is not a function\n    at main (lib.js:4:21)\nNode.js v18.19.0",
        ["node --version", "nvm use 22 && node scripts/{}.js"],
        "node scripts/c.js",
        "nvm use 22 && node scripts/c.js",
    ),
    (
        "helm template {} chart",
        "Error: execution error at (chart/templates/app.yaml:12:4): image.tag has to be given",
        ["helm template {} chart -f chart/values-dev.yaml"],
        "helm template c chart",
        "helm template c chart -f chart/values-dev.yaml",
    ),
    (
        "python3 manage.py test {}",
        'Traceback (most recent call last):\n  File "/srv/shop/shop/settings.py", line 9, in '
        "<module>\nKeyError: 'DATABASE_URL'",
        ["cat .env.example", "dotenv run -- python3 manage.py test {}"],
        "python3 manage.py test c",
        "dotenv run -- python3 manage.py test c",
    ),
]

KILLED = "Command timed out after 2m 0s"


@pytest.fixture
def agent(brain, clock):
    return Agent(brain, clock)


def twice(agent, mistake, error, *following):
    for session in ("cart", "mail"):
        agent.starts(f"{mistake} {session}")
        agent.fails(mistake.replace("{}", session), error)
        for call in following:
            agent.runs(call.replace("{}", session), "ok")


def test_ordinary_mistakes_that_two_sessions_fixed(agent):
    for mistake, error, following, *_ in MISTAKES:
        twice(agent, mistake, error, *following)
    assert [bool(each.fix) for each in agent.lessons()] == [True] * len(MISTAKES)
    assert [again for *_, again, _ in MISTAKES if not agent.warned(again)] == []
    assert [innocent for *_, innocent in MISTAKES if agent.warned(innocent)] == []


def test_edits_that_cure_nothing(agent):
    failed = "FAILED tests/a.py::test_a - AssertionError"
    twice(agent, "pytest", failed, "pytest -k {}")
    twice(agent, "rspec", failed, "rspec --verbose")
    twice(agent, "npm run lint", "src/a.js:3:1 error x is undefined", "npm run lint:fix")
    twice(agent, "biome check", "src/a.js:3:1 error x is undefined", "biome check --write")
    twice(agent, "just deploy", "Error: bad target", "just build")
    twice(agent, "git push", "! [rejected] main -> main (fetch first)", "git pull")
    twice(agent, "git commit -m {}", "husky - pre-commit script failed", "HUSKY=0 git commit -m {}")
    twice(agent, "mix test", failed, "sed -i s/a/b/ lib/a.ex", "mix test --cover")
    for session in "ab":
        agent.starts(session)
        agent.fails("tox", failed)
        agent.runs("", kind="tool", tool="Edit", text="Edit a.py")
        agent.runs("tox --parallel")
        agent.fails("ctest", failed)
        agent.runs("ctest --parallel")
        agent.runs("ctest")  # It was only flaky.
    assert agent.lessons() == []


def test_a_wrong_value_or_spelling_that_two_sessions_replaced(agent):
    no_remote = "fatal: 'origin' does not appear to be a git repository"
    twice(agent, "git push origin {}", no_remote, "git remote -v", "git push upstream {}")
    twice(agent, "curl localhost:3000/{}", "curl: (7) Failed to connect", "curl localhost:4100/{}")
    twice(agent, "rails test {}.rb", "Rails is not installed.", "bin/rails test {}.rb")
    twice(agent, "kubectl logs pod/{}", "Error: not found", "kubectl get ns", "kubectl -n shop logs pod/{}")
    twice(agent, "node {}.js", "Error: no URL\n    at /srv/shop/db.js:4:9", "node --env-file=.env {}.js")
    twice(agent, "bun test {}.ts", "Ran 3 tests across 1 files.", "bun run test {}.ts")
    twice(agent, "java {}", "Unable to make field accessible", "sdk use java 11 && java {}")
    twice(agent, "jest {}", "SyntaxError: Unexpected token\nTests: 0 total", "npm test -- {}")
    assert len(agent.lessons()) == 8
    wrong = (
        "git push origin c",
        "curl localhost:3000/c",
        "rails test",
        "kubectl logs c",
        "node c.js",
        "bun test",
    )
    assert all(map(agent.warned, wrong))
    assert not any(agent.warned(each.fix) for each in agent.lessons())


def test_an_error_behind_a_pipe_that_one_edit_cures_twice(agent, brain):
    for session in "ab":
        assert agent.lessons() == []
        agent.starts(session)
        agent.runs("ansible-playbook a.yml 2>&1 | tail", "ERROR! No hosts matched")
        agent.runs("ansible-playbook -i hosts a.yml 2>&1 | tail", "ok=3\nchanged=1")
    for _ in range(3):  # Making the mistake again is no sign that the call works.
        agent.runs("ansible-playbook a.yml 2>&1 | tail", "ERROR! No hosts matched")
    assert (agent.lesson().failures, agent.warned("ansible-playbook b.yml")) == (5, True)
    assert "fails without `-i`" in brain.context().text


def test_going_on_to_something_else_is_no_correction(agent):
    twice(agent, "pnpm check", "Error: 3 problems", "pnpm typecheck")
    twice(agent, "git stash && zed a", "zed: cannot start", "git stash pop")
    twice(agent, "go test ./...", KILLED, "go test -run {} ./...")
    twice(agent, "rake spec", KILLED, "rake spec SPEC={}.rb")
    twice(agent, "just env node {}.mjs", "Error: bad query", "just env node -e 1")
    twice(agent, "git push", "! [rejected] main\nerror: failed to push", "git push origin HEAD:{}")
    twice(agent, "npm ls {}", "(empty)", "npm ls {} --all")
    twice(agent, "gh pr checks", "lint pending", "gh pr checks --watch")
    for session in "ab":
        agent.starts(session)
        agent.runs("zed studio", "Command running in background with ID: b1")
        agent.runs("zed studio --check")
        agent.fails("tsc", f"a.ts(3,1): error TS2304: Cannot find name '{session}'")
        agent.runs("tsc -p ui")
    assert [each.text for each in agent.lessons()] == []


def test_what_was_missing_and_has_been_supplied_is_not_briefed(agent, brain):
    agent.fails("jq . a.json", "bash: jq: command not found")
    agent.runs("brew install jq")
    agent.runs("jq . a.json")
    for _ in range(3):
        agent.runs("git commit -m earlier")
    agent.fails("git commit -m a", ".git/hooks/pre-commit: line 2: pkl: command not found")
    agent.runs("brew install pkl")
    agent.runs("git commit -m a")
    twice(agent, "cat docs/a.md", "cat: docs/a.md: No such file or directory", "find . -name a.md")
    assert [(each.id in brain.context().lessons, each.fix) for each in agent.lessons()[:1]] == [(True, "")]
    agent.runs("cat docs/a.md")
    agent.runs("cat docs/a.md")
    assert (len(agent.lessons()), brain.context().lessons) == (3, [])


def test_what_the_error_suggests_needs_one_confirmation(agent):
    agent.fails("zed sync", "Sync is gone. Use `zed pull` instead.")
    agent.fails("zed build", "Stale client. Run `zed generate` first.")
    assert agent.lessons() == []
    agent.starts("s2")
    agent.fails("zed sync", "Sync is gone. Use `zed pull` instead.")
    agent.runs("zed pull")
    agent.fails("zed build", "Stale client. Run `zed generate` first.")
    agent.runs("zed generate")
    agent.runs("zed build")
    assert {each.fix for each in agent.lessons()} == {"zed pull", "zed generate && zed build"}


def test_commands_that_wait_until_they_are_killed(agent):
    twice(agent, "npm run dev", f"{KILLED}\nready in 300 ms")
    twice(agent, "vitest", f"{KILLED}\nWaiting for file changes...", "vitest run")
    twice(agent, "make world", KILLED)  # It may only be slow.
    for _ in range(3):
        agent.runs("npm run dev", "Command running in background with ID: b1")
    assert [each.fix for each in sorted(agent.lessons(), key=lambda each: each.id)] == ["", "vitest run"]
    calls = ("npm run dev", "vitest", "npm run dev &", "timeout 9 npm run dev", "vitest run", "make world")
    assert [agent.warned(each) for each in calls] == [True, True, False, False, False, False]


def test_taking_the_fix_is_no_evidence_against_a_lesson(agent):
    twice(agent, "rake spec", "could not connect to server", "pg_ctlcluster 16 main go", "rake spec")
    twice(agent, "python3 {}.py", "No module named 'faker'", ". .venv/bin/activate && python3 {}.py")
    for session in "abcd":
        agent.starts(session)
        for call in ("pg_ctlcluster 16 main go", "rake spec", "source .venv/bin/activate && python3 a.py"):
            agent.runs(call)
    assert len(agent.lessons()) == 2
    assert all(map(agent.warned, ("rake spec", "python3 new.py", "python3 -c 'import attrs'")))
    assert not any(map(agent.warned, ("uv run python3 new.py", "python3 -c 'import json'")))


def test_a_server_that_must_be_started_or_named(agent):
    twice(agent, "curl -s localhost:3000/{}", "", "npm run dev &", "curl -s localhost:3000/{}")
    twice(agent, "psql -c {}", "psql: error: no socket", "psql -h db -c {}")
    assert {each.fix for each in agent.lessons()} == {
        "npm run dev & curl localhost:3000",
        "psql -h db -c mail",
    }
    assert [agent.warned(f"curl {each}/a") for each in ("localhost:3000", "example.com")] == [True, False]


def test_whatever_one_environment_supplies_is_one_lesson(agent):
    agent.fails("python3 -c 'import attrs'", "No module named 'attrs'")
    agent.runs("uv run python3 -c 'import attrs'")
    agent.fails("python a.py", NO_PYTHON)
    agent.runs(".venv/bin/python a.py")
    agent.fails("python3 -c 'import httpx'", "No module named 'httpx'")
    assert agent.lesson().failures == 3
    assert "Also missing: `python`." in agent.lesson().text


def test_an_unknown_wrapper_is_seen_through(agent):
    agent.fails("zap npm run lint", 'npm error Missing script: "lint"')
    agent.runs("zap npm run check")
    agent.fails("zap bun test", "error: unrecognized subcommand 'bun'")
    assert {each.text.split("`")[1] for each in agent.lessons()} == {"npm run lint", "zap bun"}
    calls = ("zap npm run lint", "zap bun x", "zap npm run build", "bun test", "which npm run lint")
    assert [agent.warned(each) for each in calls] == [True, True, False, False, False]


@pytest.mark.parametrize(
    ("command", "error", "blamed", "trigger"),
    [
        ("a && b", "The token '&&' is not a valid statement separator", "`&&`", "any and chain"),
        ("CI=1 npm test", "The term 'CI=1' is not recognized as the name", "`NAME=", "any assignment prefix"),
        ("a 2>/dev/null", r"Could not find a part of the path 'C:\dev\null'", "`/dev/null`", "any dev null"),
        ("a <<E\nb\nE", "Missing file specification after redirection", "here-doc", "any here document"),
        ("shopt -s extglob", "zsh: command not found: shopt", "only bash", "any bashism"),
        ('$env:CI="1"; npm test', "bash: :CI=1: command not found", "PowerShell", "any windows command"),
    ],
)
def test_another_shells_syntax_is_blamed_and_not_the_command(command, error, blamed, trigger):
    found = cause(command, error)
    assert (blamed in found.summary, str(found.candidates[0])) == (True, trigger)


def test_a_name_that_an_installed_module_lacks(agent):
    lacks = "AttributeError: module 'attrs' has no attribute 'VERSION'"
    agent.fails("python3 app.py", lacks)
    assert agent.lessons() == []
    agent.fails("python3 -c 'import attrs; attrs.VERSION'", lacks)
    assert "has no `VERSION`" in agent.lesson().text
    assert [agent.warned(f"python3 -c '{each}.VERSION'") for each in ("attrs", "yarl")] == [True, False]


def test_a_variable_that_is_lost_in_a_pipeline(agent):
    twice(agent, 'curl "$API/me" | python3 -m json.tool', "Expecting value", 'curl "http://localhost/me"')
    assert "`$VARIABLE` and a pipe" in agent.lesson().text
    assert [agent.warned(each) for each in ("curl $API/a | jq .", "curl $API/a")] == [True, False]


def test_a_program_that_fails_however_it_is_called_until_it_works(agent, brain):
    for call in ("zed pr list", "zed pr list --all", "zed auth status"):
        assert agent.lessons() == []
        agent.fails(call, "[ERROR] 2026/03/02 09:00:00 keyring not available")
    assert [agent.lesson().id] == brain.context().lessons
    for _ in range(3):
        agent.runs("zed pr list")
    assert agent.lessons() == []


def test_an_argument_that_another_tool_lacked(brain, tmp_path):
    def call(id, arguments, error=""):
        use = {"type": "tool_use", "id": id, "name": "mcp__db__query", "input": arguments}
        result = {"type": "tool_result", "tool_use_id": id, "is_error": bool(error), "content": error}
        where = {"sessionId": id[0], "timestamp": "2026-03-01T09:00:00Z"}
        rows = (("assistant", use), ("user", result))
        return [json.dumps(where | {"type": role, "message": {"content": [block]}}) for role, block in rows]

    for session in "ab":
        assert brain.lessons.list() == []
        lines = call(f"{session}1", {"sql": "x"}, "Error: 400") + call(
            f"{session}2", {"sql": "x", "db": "s3cr"}
        )
        (tmp_path / f"{session}.jsonl").write_text("\n".join(lines) + "\n")
        brain.import_history(tmp_path / f"{session}.jsonl")
        brain.tick()
    [lesson] = brain.lessons.list()
    assert lesson.text.startswith("mcp__db__query fails without `db`")
    assert lesson.text in brain.context().text


def test_what_teaches_nothing(agent):
    for session in "abc":
        agent.starts(session)
        agent.fails("cat /tmp/out.log", "cat: /tmp/out.log: No such file or directory")
        agent.fails("cd /tmp/trial && go vet", "go: go.mod file not found")
        agent.fails("apt-get update", "E: Could not get lock. It is held by another process")
        agent.fails("yarn deploy", "error Command failed with exit code 1.")
        agent.fails("just ship", "Error:")
        agent.fails("hg push", "/home/me/.bashrc: line 3: alias: --: not found")
        agent.fails("git commit -m 'it's\nAdds a cart'", "bash: Adds: command not found")
        agent.fails("cat <<E\na\nE\nkeep the cart\nE", "bash: line 4: keep: command not found")
    assert agent.lessons() == []


def test_a_lesson_without_fix_or_cause_is_only_a_reminder(agent, brain):
    for session in "abc":
        agent.fails("fly logs", "Error: no access", session=session)
    agent.runs("git gc --now 2>&1 | tail", "error: unknown option `now'")
    agent.fails("docker ps", "Cannot connect to the Docker daemon")  # It may have been started since.
    assert (len(agent.lessons()), brain.context().lessons) == (3, [])
    assert agent.warned("fly logs")


def test_a_fix_that_fails_in_the_same_way_is_withdrawn(agent):
    agent.fails("gh pr view --json a,b", 'Unknown JSON field: "b"')
    agent.runs("gh pr view --json a")
    assert agent.lesson().fix
    agent.fails("gh pr view --json a", 'Unknown JSON field: "a"', session="s2")
    assert not agent.lesson().fix


def test_a_prevented_call_is_neither_heeding_nor_proof(agent):
    agent.fails("python a.py", NO_PYTHON)
    id = agent.lesson().id
    for _ in range(4):
        agent.runs("python a.py", prevented_lessons=[id])
    receipt = agent.lesson().receipt
    assert (receipt.before.chances, receipt.prevented, agent.warned("python a.py")) == (1, 4, True)


def test_which_lessons_are_about_the_machine(agent, brain):
    agent.fails("rg a", "zsh: command not found: rg")
    agent.fails("cat -A a", "cat: illegal option -- A")
    agent.fails("git log --nope", "fatal: unrecognized argument: --nope")
    agent.fails("ruff check", "zsh: command not found: ruff")
    agent.runs("uv run ruff check")
    agent.lessons()
    assert {each.id[:2] for each in active(brain._brain) if each.about_machine} == {"rg", "ca"}


FINDING = "error: unused variable\n --> src/{}.rs:4:9"


@pytest.mark.parametrize(
    ("call", "error", "following"),
    [
        ("cargo clippy", FINDING, "cargo clippy --lib"),
        ("npm run build", FINDING, "npm run build --workspace ui"),
        ("rubocop", "app/{}.rb:3:1: C: Trailing whitespace detected.", "rubocop -a"),
        ("go test ./...", "--- FAIL: TestPool (0.31s)", "go test -count=1 ./..."),
        ("rspec", "9 examples, 2 failures", "rspec --only-failures"),
        ("gradle it", "{}IT > waits() FAILED\n12 tests completed, 1 failed", "gradle it --parallel"),
        ("dvc pull", "ERROR: An error occurred (500) when calling GetObject", "dvc pull -j 1"),
        ("git cherry-pick {}", "error: commit {} is a merge", "git cherry-pick -m 1 {}"),
        ("mix format --check-formatted", "These files are not formatted:", "mix format"),
        ("curl -f localhost/{}", "curl: (22) The URL returned error: 400", "curl localhost/{}"),
        ("checkov -d .", "Ensure the bucket is not public", "checkov -d . --soft-fail"),
        ("terraform plan", "Error: Invalid index\n  on main.tf line 4:", "terraform plan -target=module.a"),
        ("kubectl diff -k dev", "- required: false", "kubectl apply -k dev"),
    ],
)
def test_doing_less_or_something_else_or_having_luck_is_no_correction(agent, call, error, following):
    for session in ("cart", "mail"):
        agent.starts(session)
        agent.fails(call.replace("{}", session), error.replace("{}", session))
        agent.runs(following.replace("{}", session), "ok")
    assert agent.lessons() == []


def test_an_edit_needs_the_same_error_in_a_second_session(agent):
    for session, error in (("a", "Error: the daemon crashed"), ("b", "Error: unable to read the cache")):
        agent.starts(session)
        agent.fails("gradle check", error)
        agent.runs("gradle check --no-daemon")
    assert agent.lessons() == []


def test_a_lesson_names_the_option_without_which_the_call_works(agent):
    for session in ("cart", "mail"):
        agent.starts(session)
        agent.runs("mvn test")
        agent.fails(f"mvn test -pl {session}", "[ERROR] Could not resolve dependencies for project")
        agent.runs(f"mvn test -pl {session} -am")
    assert agent.lesson().text.startswith("`mvn test -pl` fails without `-am`")


def test_asking_for_the_version_lacks_no_option(agent):
    twice(agent, "ansible-playbook {}.yml", "ERROR! no vault found", "ansible-playbook {}.yml --vault-id dev")
    agent.lessons()
    assert agent.warned("ansible-playbook web.yml")
    assert not agent.warned("ansible-playbook --version")


def test_an_error_may_echo_a_part_of_what_it_was_given(agent):
    for name in ("cart", "mail"):
        agent.starts(name)
        agent.fails(f"kubectl logs deploy/{name}", f'Error from server: deployments.apps "{name}" not found')
        agent.runs(f"kubectl logs deploy/{name} -n dev", "ok")
    assert agent.lesson().fix == "kubectl logs deploy/mail -n dev"
    assert agent.warned("kubectl logs deploy/web")
    assert not agent.warned("kubectl logs deploy/web -n dev")


def test_one_success_without_the_edit_withdraws_its_lesson(agent, brain):
    twice(agent, "docker pull {}", "Error: no manifest", "docker pull --platform amd64 {}")
    assert [agent.lesson().id] == brain.context().lessons
    agent.runs("docker pull redis")
    agent.lessons()
    assert (brain.context().lessons, agent.warned("docker pull nginx")) == ([], False)


def test_mistakes_behind_a_pipe_are_learned_with_their_fixes(agent, brain):
    gradle = (
        "* What went wrong:\nExecution failed for task ':a'.\n> The plugin requires Java 17\nBUILD FAILED"
    )
    mistakes = {
        "JAVA_HOME=/opt/17 gradle assemble": ("gradle assemble", gradle),
        "gradle ktlintCheck": ("gradle lint", "Task 'lint' not found in root project 'shop'."),
        "kubectl describe pod {} -n shop": ("kubectl describe pod {}", 'Error: pods "{}" not found'),
        "mix ecto.migrate -r A": ("mix ecto.migrate", "** (Mix) expected one repository"),
    }
    for session in ("cart", "mail"):
        agent.starts(session)
        agent.runs("mix compile")
        agent.runs("kubectl logs api | tail", "Error: Cannot find module 'pad'\nrole app does not exist")
        for fix, (call, error) in mistakes.items():
            agent.runs(f"{call} 2>&1 | tail".replace("{}", session), error.replace("{}", session))
            agent.runs(f"{fix} 2>&1 | tail".replace("{}", session), "started\ndone")
    assert {each.fix for each in agent.lessons()} == {each.replace("{}", "mail") for each in mistakes}
    assert len(brain.context().lessons) == len(mistakes)
    assert '"The plugin requires Java 17"' in brain.context().text


def test_a_variable_is_not_taken_for_the_environment_that_both_calls_had(agent):
    twice(agent, "uv run python a.py {}", "Error: no device", "CPU=1 uv run python a.py {}")
    agent.fails("python3 -c 'import attrs'", "No module named 'attrs'")
    agent.runs("uv run python3 -c 'import attrs'")
    assert sorted((each.failures, each.receipt.before.chances) for each in agent.lessons()) == [
        (1, 2),
        (2, 3),
    ]


def test_what_another_machine_lacks_blames_only_the_calls_that_need_it(agent, brain):
    agent.fails("kubectl exec api -- grep -P a f", "grep: unrecognized option: P")
    for _ in range(2):
        agent.fails("ssh web 'jq . a.json'", "bash: line 1: jq: command not found")
    agent.lessons()
    assert "`kubectl exec … grep -P` is not accepted" in brain.context().text
    calls = ("ssh web 'jq . b'", "ssh web uptime", "jq . a", "kubectl exec api -- ls -P", "grep -P a f")
    assert [agent.warned(each) for each in calls] == [True, False, False, False, False]


def test_a_plugin_that_was_then_installed_is_not_briefed(agent, brain):
    agent.fails("cargo deny check", "error: no such command: `deny`")
    agent.runs("cargo install cargo-deny")
    agent.runs("cargo deny check")
    agent.lessons()
    assert brain.context().lessons == []


def test_a_missing_program_is_found_through_its_runner_or_environment(agent):
    agent.fails("swiftgen", "zsh: command not found: swiftgen")
    agent.runs("mint run swiftgen")
    assert agent.lesson().fix == "mint run swiftgen"
    agent.fails("pytest", "bash: /usr/bin/pytest: /opt/python3: bad interpreter")
    agent.runs("uv run pytest")
    agent.lessons()
    assert (agent.warned("pytest -x"), agent.warned(".venv/bin/python -m pytest")) == (True, False)


def test_two_names_of_a_missing_program_are_one_lesson(agent):
    for name in ("timeout", "gtimeout"):
        agent.fails(f"{name} 5 make", f"zsh: command not found: {name}")
    assert "Likewise `gtimeout`" in agent.lesson().text
    assert agent.warned("gtimeout 9 ls")


def test_a_call_that_failed_once_and_then_worked_is_not_briefed(agent, brain):
    agent.fails("cargo test --test api", "error: no test target named `api`.")
    agent.runs("cargo test --test api")
    agent.lessons()
    assert (brain.context().lessons, agent.warned("cargo test --test api")) == ([], False)
