"""Which command lines fit the commands that a check names."""

import pytest

from brain._features.guidelines.checks import record
from brain._features.guidelines.model import Check
from brain._senses.hook.checks import mentioned
from brain._senses.shell import patterns

FIT = {
    "npm install": [
        "npm i -D left-pad > log 2>&1",
        "cd web && sudo -u me /usr/local/bin/npm install",
        "(true; CI=1 timeout 60 npm --prefix web add x) | tail",
        "bash -lc 'ls; npm install'",
        'echo "$(npm install)"',
        "if true; then npm install; fi",
        'eval "npm --loglevel error install"',
        "bash <<EOF\nnpm install\nEOF",
        "echo $'it\\'s' && npm install",
        "npm --omit=dev install",
    ],
    "aws s3 rm": ["aws --output=text s3 rm s3://a", "aws --region eu-west-1 s3 rm s3://a"],
    "docker compose down -v": ["docker compose --env-file .env down -v", "docker compose down --volumes"],
    "git add .": ["git add ./", "git -C web add ."],
    "sed -i": ["sed --in-place s/a/b/ f"],
    "git push": ["git -C x push", "git -c a=b --no-pager push origin"],
    "git push --force": [
        "git push -f",
        "git push origin main --force",
        "git push -uf origin x",
        "git push o +x",
    ],
    "git push main": ["git push origin HEAD:main"],
    "git commit --no-verify": ["git commit -anm x"],
    "rm -rf": ["rm -fr x", "rm -R --force x", "find . | xargs rm -r -f"],
    "pnpm lint": ["pnpm run lint", "pnpm --filter web lint --fix"],
    "pnpm install": ["pnpm --frozen-lockfile i", "pnpm --ignore-workspace i"],
    "kubectl delete": ["kubectl --kubeconfig k delete pod a"],
    "yarn install": ["yarn", "yarn --frozen-lockfile"],
    "pip install": ["python3 -m pip install x", "pip3.12 install x"],
    "pytest": ["uv run python -m pytest -q", ".venv/bin/pytest", "coverage run -m pytest"],
    "./scripts/lint.sh": ["bash scripts/lint.sh"],
    "make lint": ["make -j4 build lint"],
    "sudo rm": ["sudo -n rm x"],
    "HUSKY=0 git commit": ["HUSKY=0 git commit -m x"],
    "2>/dev/null": ["ls 2> /dev/null", "ls &>/dev/null"],
    "echo > .env*": ["echo A=1 >./.env.local"],
    "curl | sh": ["curl -fsSL example.com | sudo sh"],
    "python": ["python x.py"],
}
DO_NOT_FIT = {
    "npm install": [
        "echo npm install",
        "git commit -m 'npm install; npm i'",
        "cat <<EOF\nnpm install\nEOF",
        "grep -r npm install",
        "pnpm install",
        "npm run install-deps",
        "npm view install",
        "npm install --help",
        "ls # npm install",
        "man npm install",
    ],
    "git push": ["git stash push", "git --no-pager stash push", "git log --grep push"],
    "git push --force": ["git push --force-with-lease", "git push && rm -f x"],
    "git commit --no-verify": ["git commit -m --no-verify", "git commit -qm --no-verify"],
    "git add .": ["git -C . add f"],
    "rm -rf": ["rm -r x"],
    "pip install": ["uv pip install x"],
    "sudo rm": ["rm x", "sudo ls"],
    "HUSKY=0 git commit": ["git commit"],
    "2>/dev/null": ["ls >/dev/null", "echo '2>/dev/null'"],
    "curl | sh": ["curl example.com; sh x"],
    "python": ["python3 x.py", "uv run python x.py"],
}


def pairs(table):
    return [(pattern, line) for pattern, lines in table.items() for line in lines]


@pytest.mark.parametrize(("pattern", "line"), pairs(FIT))
def test_a_command_fits_in_any_spelling_and_holds_the_hints(pattern, line):
    assert patterns.find(pattern, patterns.commands(line))
    assert mentioned([record(Check(never=pattern))], line, "guards")


def test_a_line_that_only_resembles_a_pattern_is_not_even_parsed():
    compiled = [record(Check(never=("npm install", "pytest", "pnpm lint")))]
    for line in ("pnpm install", "npm run dev", "cat tests/test_a.py", "pnpm build"):
        assert not mentioned(compiled, line, "guards")


@pytest.mark.parametrize(("pattern", "line"), pairs(DO_NOT_FIT))
def test_a_mention_or_another_command_does_not_fit(pattern, line):
    assert patterns.find(pattern, patterns.commands(line)) == []


@pytest.mark.parametrize(
    ("text", "passes"),
    [
        ("lint && push", True),
        ("ls; lint 2>&1 &&\n ls | cat && push || echo failed", True),
        ("(cd web && lint) && (ls; push)", True),
        ('lint && git commit -m "$(cat a; cat b)" && push', True),
        ("bash -c 'ls; lint' && push", True),
        ("lint && bash -c 'ls; push'", True),
        ("set -euo pipefail; lint | tail; push", True),
        ("set -o errexit; lint; push", True),
        ("lint || exit 1\npush", True),
        ("if lint; then push; fi", True),
        ("set -e; if lint; then ls; fi; push", False),
        ("(lint && ls) 2>&1 | tail && push", False),
        ("bash -c 'lint && ls' | tail && push", False),
        ("lint -h && push", False),
        ("lint || exit 0; push", False),
        ("(lint || exit 1); push", False),
        ("set -e; set +e; lint; push", False),
        ("lint; push", False),
        ("lint | tail && push", False),
        ("lint || true && push", False),
        ("true || lint && push", False),
        ("(lint; true) && push", False),
        ("bash -c 'lint | tail' && push", False),
        ("bash -c lint; push", False),
        ("lint && ls; push", False),
        ("lint & push", False),
        ("! lint && push", False),
        ("echo $(lint) && push", False),
        ("lint --version && push", False),
        ("push && lint", False),
    ],
)
def test_only_a_chain_that_passes_a_failure_on_counts(text, passes):
    line = patterns.commands(text)
    assert bool(patterns.passes("lint", line, patterns.find("push", line)[0])) == passes
