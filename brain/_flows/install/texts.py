"""The files that are installed whole."""

from importlib.resources import files
from pathlib import Path

from brain._flows.install import programs

SKILL_FILE = "plainbrain/SKILL.md"


def template(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


def skill(root: Path) -> str:
    return template("skill.md").replace("{brain}", programs.brain_for_agent(root))
