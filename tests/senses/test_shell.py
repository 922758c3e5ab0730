"""Commands are read as a shell reads them."""

import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from brain._senses.shell.parser import parse


def words(command):
    return [" ".join(step.words) for step in parse(command, "/p")]


@pytest.mark.parametrize(
    ("command", "steps"),
    [
        ("make && make test || echo no; ls | wc -l &", ["make", "make test", "echo no", "ls", "wc -l"]),
        ("echo 'a && b' \"c | d\" e\\;f", ["echo a && b c | d e;f"]),
        ("CI=1 npm test > out.txt 2>&1 # && rm x", ["npm test"]),
        ("cat <<'END' | wc\nrm -rf x\nEND\nls", ["cat", "wc", "ls"]),
        ('git commit -m "$(cat <<END\nDon\'t run (this\nEND\n)" && ls', ["cat", "git commit -m $(…)", "ls"]),
        (
            "sudo -u web timeout 5 uv run --with x pytest",
            ["sudo -u web", "timeout 5", "uv run --with x", "pytest"],
        ),
        ("command -v rg", ["command -v rg"]),
        ("bash -lc 'cd a && make'", ["bash -lc cd a && make", "cd a", "make"]),
        ("if test -f a; then\n  make \\\n  all\nfi", ["test -f a", "make all"]),
        ("diff <(sort a) b; echo $((1 | 2))", ["sort a", "diff $(…) b", "echo $(…)"]),
        ("make\r\nls\r\n", ["make", "ls"]),
        (r".\tools\build.exe -v", [r".\tools\build.exe -v"]),
    ],
)
def test_steps(command, steps):
    assert words(command) == steps


@pytest.mark.parametrize(
    ("command", "cwd", "folder"),
    [
        ("cd web && cd ../api && make", "/p", "/p/api"),
        ("(cd web && make); make", "/p", "/p"),
        ("(cd web); (make)", "/p", "/p"),
        ("cd $DIR && make", "/p", None),
        ("cd web && make", None, None),
        ("cd /c/work/app && make", "C:\\work", "C:/work/app"),
        ("cd ~/app && make", "/p", "~/app"),
    ],
)
def test_the_last_step_knows_its_folder(command, cwd, folder):
    assert parse(command, cwd)[-1].folder == folder


@pytest.mark.parametrize(
    ("command", "decisive"),
    [
        ("a && b", "ab"),
        ("a | b", "b"),
        ("a || b", ""),
        ("a; b", "b"),
        ("a && b | c", "ac"),
        ("a &", ""),
        ("b $(a)", "b"),
        ("a\n", "a"),
    ],
)
def test_a_success_proves_only_the_steps_whose_failure_would_have_shown(command, decisive):
    assert "".join(step.program for step in parse(command) if step.decisive) == decisive


@given(st.lists(st.text(st.characters(min_codepoint=32), max_size=8), max_size=5))
def test_quoted_arguments_come_back_as_they_were(arguments):
    assert parse(shlex.join(["tool", *arguments]))[0].words == ["tool", *arguments]


@given(st.lists(st.sampled_from([*"()'\"`\\$<>|&;\n #={}", "$(", "<<", "a", "cd ", "sudo ", "sh -c "])))
def test_any_text_parses(pieces):
    assert all(step.words for step in parse("".join(pieces), "/p"))


@pytest.mark.parametrize("piece", ["$(", "(", '"$(', "a;", "<<E ", "sudo ", "'", "cd a;"])
def test_work_is_bounded_on_huge_input(piece):
    assert len(parse(piece * 20_000, "/p")) <= 500
