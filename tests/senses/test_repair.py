"""Repairs, against real bash and zsh."""

import random
import shlex
import shutil
import subprocess

import pytest

from brain._senses.hook.prevention import REPAIRED_KINDS
from brain._senses.repair import rewrite, syntax

pytestmark = pytest.mark.skipif(not shutil.which("zsh"), reason="needs zsh, which .ci/run installs")

FILES = [".git/HEAD", "README.md", "api/main.py", "api/v1/x.py", "web/[id]/page.ts", "web/(shop)/cart.ts"]


def grow(root, files):
    for name in files:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text("needle\n")
    return root


def run(shell, command, cwd):
    options = ["-f"] if shell == "zsh" else []
    return subprocess.run([shell, *options, "-c", command], cwd=cwd, input="", capture_output=True, text=True)


def repaired(command, cwd, shell, learned=REPAIRED_KINDS, cured=()):
    repair = rewrite.repair(command, str(cwd), shell, learned, cured)
    return repair and repair.command


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    more = ["docs/a.md", "web/docs/b.md", "web/lib/c.ts", "web/lib/ui/d.ts", "web/[x]/p.ts", "web/x/p.ts"]
    return grow(tmp_path_factory.mktemp("it's here"), FILES + more)


def test_a_call_that_fails_as_written_works_once_repaired(root):
    for shell, folder, command, expected in [
        ("zsh", "", "grep -rn needle --include=*.py .", "grep -rn needle --include='*.py' ."),
        ("zsh", "", "find . -name *.py | head -3", "find . -name '*.py' | head -3"),
        ("zsh", "", "cat web/[id]/page.ts", "cat 'web/[id]/page.ts'"),
        ("zsh", "", "ls api/*.py; echo ====\nls", "ls api/*.py; echo '===='\nls"),
        ("zsh", "", "cd api && grep -c nee*dle *.py", "cd api && grep -c 'nee*dle' *.py"),
        ("zsh", "", "cat web/(shop)/cart.ts", "cat 'web/(shop)/cart.ts'"),
        ("bash", "", "cat web/(shop)/cart.ts", "cat 'web/(shop)/cart.ts'"),
        ("zsh", "", "echo ==|sed s/=/a/|awk '{print $1}'", "echo '=='|sed s/=/a/|awk '{print $1}'"),
        ("zsh", "", "cp web/[id]/page.ts /dev/null", "cp 'web/[id]/page.ts' /dev/null"),
        ("zsh", "", "tar cf /dev/null --exclude=*.md api", "tar cf /dev/null --exclude='*.md' api"),
        ("bash", "api/v1", "sed -n '1,$p' api/main.py README.md", "{}sed -n '1,$p' api/main.py README.md"),
        (
            "zsh",
            "api",
            "grep -r -A 2 needle web --include=*.ts",
            "{}grep -r -A 2 needle web --include='*.ts'",
        ),
    ]:
        move = "cd '" + str(root).replace("'", "'\"'\"'") + "' && "
        expected = expected.replace("{}", move)
        assert repaired(command, root / folder, shell) == expected
        assert run(shell, command, root / folder).stderr
        after = run(shell, expected, root / folder)
        assert (after.returncode, after.stderr) == (0, "")
    for folder, meant, rest in [
        ("api/v1", "v1", "CI=1 make | tail"),
        ("api", "api", "ls"),
        ("api", "web", "ls"),
    ]:
        target = shlex.quote(str(root / (folder if folder.endswith(meant) else meant)))
        assert repaired(f"cd {meant} && {rest}", root / folder, "bash") == f"cd {target} && {rest}"


@pytest.mark.parametrize(
    ("why", "folder", "commands"),
    [
        ("works", "", ["ls api/*.py", "cat web/[x]/p.ts", "cd api && find . -name *.py", "echo = '=='"]),
        ("may be skipped", "", ["grep -q no README.md && echo ===; ls", "ls || echo ==="]),
        ("has no one reading", "", ["ls *.rs", "echo *.rs", "echo =ls", "cat web/[no]/page.ts"]),
        ("would still fail", "", ["echo ===; ls *.rs", "cd nowhere && echo ==="]),
        ("is not understood", "", ["echo === $X", "echo === `ls`", 'echo === "$(ls)"', "echo === {a,b}"]),
        ("is not understood", "", ["echo === &", "echo === # a", "echo === '", "echo === |"]),
        ("writes", "", ["echo === > f", "echo ===; touch f", "find . -name *.rs -delete"]),
        ("writes", "", ["rm *.rs", "touch web/[no]", "rg --pre sh nee*dle", "make && cat web/[id]/page.ts"]),
        ("works", "", ["noglob cp web/[id]/page.ts a", "export A=b?c=d", "A=1 B=b?c=d make"]),
        ("writes", "api", ["sort -o f api/main.py", "uniq api/main.py f", "sed -n 'w f' api/main.py"]),
        ("writes", "api", ["sed 's/a/b/w f' api/main.py", "awk '{print $1 > $2}' api/main.py"]),
        ("writes", "api", ["git diff --output=f api/main.py", "find api -delete", "cd web && make"]),
        ("writes", "api", ["cd api && make; make", "cat api/main.py && rm main.py", "git add api/main.py"]),
        ("makes its folder", "api", ["mkdir api && cd api", "cp -r v1 api; cat api/main.py"]),
        ("only asks", "api", ["ls web/lib 2>/dev/null", "grep -s a web/lib/c.ts", "cat README.md"]),
        ("works", "api", ["cd api; ls", "git diff -- api/main.py", "git log docs", "cd .. && ls api"]),
        ("means both folders", "api", ["diff main.py api/main.py", "ls; cat api/main.py", "cat api/no.py"]),
        ("has no one reading", "web/lib/ui", ["ls docs", "cat lib/c.ts"]),
    ],
)  # fmt: skip
def test_other_calls_are_left_alone(root, why, folder, commands):
    assert [each for each in commands if repaired(each, root / folder, "zsh")] == [], why


def test_the_shell_the_lessons_and_the_cures_decide(root, monkeypatch):
    command = "echo ===; grep -r a --include=*.py ."
    assert repaired(command, root, "zsh")
    assert not any(repaired(command, root, shell) for shell in ("bash", "sh", "powershell", "fish", None))
    assert not repaired(command, root, "zsh", learned=["glob"])
    assert repaired(command, root, "zsh", cured=["glob"]) == "echo '==='; grep -r a --include=*.py ."
    monkeypatch.setenv("CDPATH", str(root))
    assert not repaired("cd api", root / "api", "bash")


@pytest.mark.parametrize("shell", ["bash", "zsh"])
def test_whatever_is_recognised_is_split_as_the_shell_splits_it(shell, tmp_path):
    pick, lines = random.Random(1), {}
    pieces = [*"ab  ''\"\"\\\\$|=~!#%@:,-é\t", "\\\n", "`"]
    while len(lines) < 400:
        line = "printf '<%s>' x" + "".join(pick.choices(pieces, k=pick.randint(1, 9)))
        commands = syntax.recognise(line)
        if commands and len(commands) == 1 and not any(w.bare[:1] in ("~", "=") for w in commands[0].words):
            lines[line] = "".join(f"<{word.value}>" for word in commands[0].words[2:])

    printed = run(shell, "".join(f"{line}\nprintf '\\0'\n" for line in lines), tmp_path).stdout
    assert dict(zip(lines, printed.split("\0"), strict=False)) == lines


PATHS = ["api", "v1", "web", "api/v1", "api/main.py", "main.py", "api/api", "api/*.py", "*.py", "../api"]
PATHS += ["web/[id]/page.ts", "web/(shop)/cart.ts", "./api/v1/x.py", "*/*.ts"]
READS = ["cd {}", "cd {}", "cat {}", "ls {}", "grep -r needle {}", "wc -l {} 2>/dev/null", "head -1", "pwd"]
READS += ["grep -rc needle --include=*.py {}", "find {} -name *.py", "echo ===", "grep -q absent {}"]
WRITES = ["touch {}", "mkdir -p {}", "rm -rf {}", "echo a > {}", "cp -r v1 {}", "sed -i s/n/m/ {}"]
WRITES += ["sort -o {}", "find {} -name *.py -delete", "uniq api/main.py {}"]
RARE_FILES = ["api/api/main.py", "web/i/page.ts", "web/shop/cart.ts", "main.py", "api/--include=a.py", "v1/a"]


def contents(root):
    return {path.relative_to(root): path.is_file() and path.read_bytes() for path in root.rglob("*")}


def as_meant(command, cwd):
    """A call for bash, which passes patterns on, without a `cd` into the folder that it starts in."""
    first, _, rest = command.partition(" && ")
    is_there = first.startswith("cd ") and cwd.match(first[3:]) and not (cwd / first[3:]).exists()
    return (rest if is_there else command).replace("(shop)", r"\(shop\)")


def calls(pick):
    """Each a folder and a call: of any shape, or a chain that ends in a step that writes."""
    for _ in range(60):
        folder = pick.choice(["", "api", "api", "api/v1", "web"])
        steps = pick.choices(READS * 2 + WRITES, k=pick.randint(1, 3))
        joints = ["", *pick.choices([" && ", " && ", "; ", " | ", " || ", "\n"], k=2)]
        yield folder, "".join(j + s.format(pick.choice(PATHS)) for j, s in zip(joints, steps, strict=False))
        start = pick.choice([f"cd {folder or 'api'} && ", "cd v1 && ", "", ""])
        yield folder, start + pick.choice(WRITES).format(pick.choice(PATHS))


@pytest.mark.parametrize("shell", ["bash", "zsh"])
def test_no_working_call_is_changed_and_a_repaired_call_writes_only_where_it_says(shell, tmp_path):
    pick, repairs, writes = random.Random(shell), 0, 0
    for number in range(4):
        files = FILES + pick.sample(RARE_FILES, pick.randint(0, 3))
        tree, twin = (grow(tmp_path / name / str(number), files) for name in ("tree", "twin"))
        for folder, command in calls(pick):
            if not (new := repaired(command, tree / folder, shell)):
                continue
            repairs += 1
            old, now = run(shell, command, twin / folder), run(shell, new, tree / folder)
            assert old.returncode or old.stderr, command
            assert "cd:" not in now.stderr, command
            if contents(tree) != contents(twin):
                writes += 1
                run("bash", as_meant(command, twin / folder), twin / folder)
                assert contents(tree) == contents(twin), command
                for each in (tree, twin):
                    shutil.rmtree(each)
                    grow(each, files)
    assert repairs > 30
    assert writes > 5
