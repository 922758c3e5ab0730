"""A kind's name is hashed into its lessons' ids, so renaming one would make every brain learn them again."""

from test_lessons import Agent
from test_mistakes import cause

IDS = {
    "blocked-by-policy-refused-f845": ("rm a", "blocked by policy"),
    "unmatched-glob-5580": ("ls *.x", "zsh: no matches found: *.x"),
    "zsh-equals-1df3": ("echo ==", "zsh:1: = not found"),
    "status-reserved-0b49": ("status=1", "zsh: read-only variable: status"),
    "source-not-found-dialect-edae": ("source a", "sh: 1: source: not found"),
    "path-backslash-2790": ("cd C:\\a", "bash: cd: C:a: No such file or directory"),
    "rg-program-a049": ("rg a", "zsh: command not found: rg"),
    "cat-a-option-1b0e": ("cat -A a", "cat: illegal option -- A"),
    "go-a-subcommand-0c5c": ("go a", "go a: unknown command"),
    "npm-a-script-aa8e": ("npm run a", 'Missing script: "a"'),
    "go-mod-project-b15e": ("go vet", "go.mod file not found"),
    "has-no-upstream-setup-6446": ("git push", "has no upstream branch"),
    "a-ignored-3862": ("git add a", "paths are ignored by one of your .gitignore files\na"),
    "line-continuation-ffba": ("ls \\\n a", "(eval):1: permission denied:"),
    "a-sh-executable-cd0a": ("./a.sh", "zsh: permission denied: ./a.sh"),
    "path-translation-1235": ("cd C:/; py -c \"o('/tmp/a')\"", "No such file or directory: '/tmp/a'"),
    "b-module-23b5": ("python a.py", "No module named 'b'"),
    "bsd-sed-in-place-f2a6": ("sed -i s a", 'sed: 1: "a": invalid command code a'),
    "multiline-shim-c3ec": ("py -c 'a\nb'", "goto :error"),
    "gh-a-unknown-value-06e8": ("gh a --json b", 'Unknown JSON field: "b"'),
    "gh-a-b-arguments-0bb1": ("gh a b", "too many arguments"),
    "parse-error-near-syntax-89da": ("echo (a", "parse error near a"),
    "a-schema-f875": ("psql -c a", "no such table: a"),
    "a-b-c-endpoint-5e7c": ("gh api a/b/c", "(HTTP 404)"),
    "a-b-usage-usage-c2ad": ("a b", "usage: a"),
    "a-b-path-e353": ("cat a/b", "cat: a/b: No such file or directory"),
    "wrong-folder-1eb8": ("cd web", "cd: web: No such file or directory"),
    "cc-needs-5c37": ("make", "sh: cc: command not found"),
    "a-b-error-unexplained-fde2": ("a b", "error: no"),
    "bang-escaping-267b": ("jq 'a!'", "unix shell quoting issues \\!"),
    "brackets-quoting-2656": ("ls a/(b)", "syntax error near unexpected token `('"),
}


def test_the_ids_of_kinds_that_one_call_shows():
    assert [cause(command, output).id for command, output in IDS.values()] == list(IDS)


def test_the_ids_of_the_other_kinds(brain, clock):
    agent = Agent(brain, clock)
    brain.lessons.add("a")
    for session in "ab":
        agent.starts(session)
        agent.fails("", "File has not been read yet", kind="tool", tool="Edit", text="Edit a")
        agent.fails("pytest", "connection refused")
        agent.runs("docker compose up")
        agent.runs("pytest")
    assert {each.id for each in agent.lessons()} == {
        "a-8608",
        "docker-compose-up-first-d37a",
        "read-a-file-tool-4e7f",
    }
