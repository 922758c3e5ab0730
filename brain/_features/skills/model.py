"""A skill: a sequence of steps that is proposed to the user."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from brain._store.collection import Collection, changing
from brain._store.layout import Keyed

Name = Annotated[str, Meta(pattern=r"^[a-z0-9]+(-[a-z0-9]+)*\Z", max_length=64)]
OneLine = Annotated[str, Meta(pattern=r"^[^\r\n]+\Z")]


class Skill(Struct, frozen=True):
    id: str
    name: Name
    steps: Annotated[tuple[OneLine, ...], Meta(min_length=1, max_length=50)]
    kind: Literal["commands", "pathways"] = "commands"
    folder: str = ""  # Where the commands began, if always in one place.
    times: int = 0  # The sessions in which it had worked when it was proposed.
    state: Literal["proposed", "approved", "rejected"] = "proposed"
    description: str = ""  # As the user approved it.

    @property
    def path(self) -> str:
        return f"skills/{self.name}/SKILL.md"


SKILLS = Collection(
    name="skills",
    noun="skill",
    type=Skill,
    layout=Keyed("skills"),
    file="operations/skills.json",
    archive="operations/skills.archive.json",
    finished=("rejected",),
    dropped="rejected",
    kept=("times",),
    reserved=changing("state", "description"),
)
