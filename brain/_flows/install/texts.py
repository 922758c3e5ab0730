"""The files that are installed whole."""

from importlib.resources import files

SKILL_FILE = "plainbrain/SKILL.md"


def template(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


def skill(brain: str) -> str:
    """`brain` is the command as the agent is to type it."""
    return template("skill.md").replace("{brain}", brain)
