"""The examples for other agents work as printed."""

import re
import subprocess
import sys
from pathlib import Path

PAGE = (Path(__file__).parents[2] / "docs/hosts.md").read_text().partition("## Any other agent")[2]


def output_of(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def test_the_shell_examples(brain):
    with_a_file, with_events = re.findall(r"```sh\n(.*?)```", PAGE, re.DOTALL)
    assert "What worked: `ls --color`" in output_of("sh", "-ec", with_events)
    assert "--colour" in output_of("sh", "-ec", with_a_file)


def test_the_python_example(brain):
    [example] = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
    assert output_of(sys.executable, "-c", example).splitlines()[-1].startswith("`git")
