"""The demo shows the whole product, and the README quotes it."""

import re
from pathlib import Path

README = (Path(__file__).parents[2] / "README.md").read_text(encoding="utf-8")


def test_the_demo_shows_each_mechanism_and_leaves_nothing_behind(cli, project, home):
    shown = " ".join(cli("demo").stdout.split())
    for said in (
        "Approved: Run npm run lint before you push.",
        "This call did not run.",
        "npm run lint && git push hook: (lets it through)",
        "plainbrain repaired this call",
        'answered by commit "Fix the payment webhook',
        '+ "state": "active"',
        "Test: `TZ=UTC npm test`",
        *re.findall(r"```text\n(.*?)```", README, re.DOTALL)[0].splitlines(),
    ):
        assert " ".join(said.split()) in shown
    assert [*project.iterdir(), *home.iterdir()] == []
