"""Recipes, learned from invented histories."""

import json
from itertools import count

import pytest
from conftest import tracked

from brain import Brain

ROOT = "/srv/shop"
NUMBERS = count()


@pytest.fixture
def work(brain, clock):
    """Runs sessions of calls, each a command or its fields, and returns the lines of the recipes."""

    def run(*calls, sessions=2, days=1, cwd=ROOT, brain=brain):
        for _ in range(sessions):
            clock.advance(days=days)
            number = next(NUMBERS)
            shared = {"kind": "command", "session": f"s{number}", "cwd": cwd, "ok": True}
            events = [shared | ({"command": call} if isinstance(call, str) else call) for call in calls]
            brain.observe(each | {"command": each["command"].replace("§", str(number))} for each in events)
        assert not brain.tick().errors
        return [recipe.text for recipe in brain.recipes.list()]

    return run


def call(command, output, ok=True, **fields):
    return {"command": command, "output": output, "ok": ok, **fields}


def test_each_job_keeps_what_makes_it_work_and_drops_what_varies(work):
    cases = {
        "MIX_ENV=test mix test 2>&1 | tail -§": "Test: `MIX_ENV=test mix test`",
        "mix test test/cart§_test.exs:12": "Run some tests: `mix test <file>`",
        "mix credo --strict && git status": "Lint: `mix credo --strict`",
        "mix ecto.migrate": "Migrate: `mix ecto.migrate`",
        "mix phx.server": "Start: `mix phx.server`",
        "timeout 600 bazel build //...": "Build: `bazel build //...`",
        "bazel test //cart:case§": "Run some tests: `bazel test <path>`",
        f"cd {ROOT}/hs && nix develop -c cabal test all": "Test, in `hs/`: `nix develop -c cabal test all`",
        f"{ROOT}/x fmt": "Format: `./x fmt`",
        "./gradlew spotlessApply": "Format: `./gradlew spotlessApply`",
        "terraform validate && terraform apply": "Check: `terraform validate`",
        "./x frob": "Often run: `./x frob`",
        "pnpm --filter web typecheck": "Type-check: `pnpm --filter web typecheck`",
        "cargo clippy -p core": "Lint: `cargo clippy -p core`",
        "source .venv/bin/activate && cd api && pytest -q": (
            "Test, in `api/`: `source ../.venv/bin/activate && pytest`"
        ),
        "docker compose exec app bin/rspec": "Test: `docker compose exec app bin/rspec`",
        "docker compose exec web.test rake lint": "Lint: `docker compose exec web.test rake lint`",
        "west build -b nrf/dk apps/a§": "Build: `west build -b nrf/dk <path>`",
        "gh pr checks 4§ --watch": "Follow CI: `gh pr checks <number> --watch`",
    }
    unnamed = call("./x t", "31 examples, 0 failures")
    assert set(work(*cases, unnamed, sessions=4)) == {*cases.values(), "Test: `./x t`"}


def test_one_job_that_is_written_in_several_ways_has_one_line(work, brain):
    work("dotnet build -v q", sessions=1)
    assert work("dotnet build --verbosity minimal --no-restore", sessions=1) == ["Build: `dotnet build`"]
    for project in ("Tests/", "Tests/Tests.csproj"):
        work(f"dotnet test {project}", f"dotnet test {project} --filter Case§", sessions=4)
    lines = [line for line in brain.context().text.splitlines() if "dotnet test" in line]
    assert [line.partition(":")[0] for line in lines] == ["- Test", "- Run some tests"]


def test_a_call_that_a_lesson_corrects_is_no_recipe(work):
    hangs = call("pnpm test", "Command timed out after 2m 0s\n4 passed", ok=False)
    needs_cgo = call("go test ./...", "--- FAIL: TestOpen", ok=False)
    lines = work(hangs, "pnpm test --run", needs_cgo, "CGO_ENABLED=1 go test ./...", sessions=3)
    assert set(lines) == {"Test: `pnpm test --run`", "Test: `CGO_ENABLED=1 go test ./...`"}


def test_nothing_general_unsafe_private_or_unproven_is_a_recipe(work):
    junk = [
        *("ls tests", "git status", "rtk git diff", "docker ps", "gh pr view", "test -f a", "pytest --help"),
        *("make deploy", "npm publish", "./x ship", "make clean", "sudo make test", "pnpm db:reset"),
        *("RAILS_ENV=production rails db:migrate", "heroku run rails db:migrate", "mvn verify -DskipTests"),
        *(
            "/opt/tools/bin/lint",
            "cd /tmp/trial && make test",
            "go build -o /tmp/app .",
            "npm install left-pad",
        ),
        *("API_TOKEN=ghp_" + "a1B2" * 9 + " yarn test", "DB=$URL rake test", "python3 -c 'import build'"),
        *("python manage.py flush --noinput", "npx sequelize db:migrate:undo:all", "sqlx migrate revert"),
        *("rails db:schema:load", "migrate -path db down", "npx jest -u", "pytest --snapshot-update"),
        call("docker run -p 80:80 nginx", "Bind for 0.0.0.0:80 failed: port is already allocated", ok=False),
        call("./pipeline", "Step 3 failed", ok=False),
        call("./x go", "Deployed to the cluster"),
        call("npm run lint 2>&1 | tail", 'npm error Missing script: "lint"'),
        call("cargo test | tail -3", "error: could not find `Cargo.toml`"),
        call("stack build 2>&1 | grep warning", ""),
        call("just test", "Rejected by user.", ok=None),
    ]
    assert work(*junk, sessions=4) == []
    assert work("tox", "tox", "tox", sessions=1) == []


def test_a_run_that_reports_failing_tests_is_the_recipe_and_a_long_one_says_so(work):
    failing = call("uv run pytest", "1 failed, 11 passed", ok=False, duration_ms=250_000)
    assert work(failing) == ["Test: `uv run pytest` (takes about 4 minutes: set a long timeout)"]


def test_two_machines_agree_on_ids_and_worktrees_on_folders(work, brain, tmp_path):
    other = Brain.init(tmp_path / "other" / ".brain")
    work("cd web && npm test", sessions=1)
    work("cd web && npm test", sessions=1, cwd=f"{ROOT}/.worktrees/fix/cart")
    assert work("cd web; npm test | tail", cwd="D:\\code\\shop", brain=other) == [
        "Test, in `web/`: `npm test`"
    ]
    assert [each.id for each in brain.recipes.list()] == [each.id for each in other.recipes.list()]


def test_one_more_use_changes_no_tracked_file(work, brain):
    work("make test", sessions=3)
    before = tracked(brain)
    work("make test", sessions=1, days=0.01)
    assert tracked(brain) == before


def test_recipes_follow_the_project(work, brain):
    work("npm test", "mypy", "make lint")
    gone = call("make lint", "make: *** No rule to make target 'lint'.  Stop.", ok=False)
    assert work("pnpm test", "uv run mypy", gone, sessions=4) == [
        "Test: `pnpm test`",
        "Type-check: `uv run mypy`",
    ]
    assert brain.recipes.get("npm-test").replaced_by == brain.recipes.get("pnpm-test").id
    assert "Lint: `make lint`" in work("make lint", sessions=1)


def test_a_monthly_recipe_stays_and_an_abandoned_one_goes(work):
    work("make docs-build")
    for _ in range(7):
        work("cargo test", sessions=1, days=27)
        lines = work("npm test", sessions=3)
    assert lines == ["Test: `npm test`", "Test: `cargo test`"]


def test_a_person_outranks_the_rules(work, brain, cli):
    work("npm test", "mypy", "ruff check")
    lint, types = brain.recipes.get("ruff").id, brain.recipes.get("mypy").id
    assert "one at a time" in cli("recipes", "dismiss", lint, types, status=2).output
    cli("recipes", "edit", lint, "--folder", "/srv", status=2)
    cli("recipes", "dismiss", "ruff", "Too slow")
    cli("recipes", "edit", "npm-test", "--command", "npm test -- --ci", "--folder", "./web/")
    file = brain.path / "weights" / "recipes.json"
    data = json.loads(file.read_text())
    data["recipes"][types]["command"] = "mypy src"
    file.write_text(json.dumps(data))
    lines = work("pnpm test", "mypy", "ruff check", sessions=5)
    assert lines == ["Test: `pnpm test`", "Test, in `web/`: `npm test -- --ci`", "Type-check: `mypy src`"]
    assert [each["id"] for each in cli.json("recipes", "list", "--finished")] == [lint]
    assert "pinned" in cli("recipes", "show", "npm-test").stdout
    assert "worked in 2 sessions" in cli("why", lint).stdout


def test_the_briefing_is_short_says_a_fix_once_and_recall_finds_the_rest(work, brain, cli):
    work("uv run pytest", *(f"pnpm --filter part-{name} build" for name in "abcdefg"))
    lesson = brain.lessons.add("The environment is not active.", fix="uv run pytest")
    briefing = brain.context()
    assert briefing.text.index("## Recipes") < briefing.text.index("## Lessons")
    assert (briefing.text.count("uv run pytest"), briefing.lessons) == (1, [lesson.id])
    assert briefing.text.count("- Build") == 5
    assert cli("recall", "recipes").stdout.count("Build: ") == 7


def test_redact_reaches_what_is_still_being_counted(work, brain, cli):
    work("CUSTOMER=zanzibar make test", sessions=1)
    assert b"zanzibar" in (brain.path / "local" / "recipes.json").read_bytes()
    cli("redact", "zanzibar", "--yes")
    assert b"zanzibar" not in (brain.path / "local" / "recipes.json").read_bytes()
    assert work("make test") == ["Test: `make test`"]
