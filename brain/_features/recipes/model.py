"""A recipe as it is stored, and the settings of the feature."""

from typing import Annotated, Literal

from msgspec import Struct

from brain._core.settings import Settings, about
from brain._senses.text import count, one_line
from brain._store.collection import Collection, Time
from brain._store.layout import Keyed

# The jobs, in the order of a briefing, each with its label.
JOBS = {
    "test": "Test",
    "test-one": "Run some tests",
    "lint": "Lint",
    "format": "Format",
    "typecheck": "Type-check",
    "check": "Check",
    "build": "Build",
    "install": "Install",
    "generate": "Generate",
    "migrate": "Migrate",
    "start": "Start",
    "ci": "Follow CI",
    "other": "Often run",
}
LONG_SECONDS = 60  # Hosts end a call after about two minutes, and a run can take twice its usual time.


class RecipeSettings(Settings, frozen=True):
    section = "recipes"
    sessions: Annotated[int, about("Sessions in which a command must work to be a recipe", least=1)] = 2
    unnamed_sessions: Annotated[int, about("The same, for installs and unnamed jobs", least=1)] = 4
    stale_days: Annotated[int, about("Days of work without it that retire a recipe", least=1)] = 180


class Recipe(Struct, frozen=True, kw_only=True):
    """How one recurring job is run here."""

    id: str
    command: str  # With its environment and runner, and a placeholder such as `<file>` for what varies.
    job: str = "other"
    folder: str = ""  # From the project's root.
    seconds: int = 0  # How long it usually takes, if that is long.
    state: Literal["active", "retired", "dismissed"] = "active"
    pinned: bool = False  # A person chose it, so no rule changes it.
    task: str = ""  # Recipes that share this and a folder are ways to do the same thing.
    replaced_by: str | None = None
    sessions: int = 0  # It worked in at least this many.
    last_used: Time | None = None  # It may have been used for up to a month since.
    evidence: tuple[str, ...] = ()

    @property
    def text(self) -> str:
        """Its line in the briefing."""
        where = f", in {_code(self.folder.rstrip('/') + '/')}" if self.folder else ""
        minutes = count(round(self.seconds / 60), "minute")
        takes = f" (takes about {minutes}: set a long timeout)" if self.seconds >= LONG_SECONDS else ""
        return f"{one_line(JOBS.get(self.job, self.job), 40)}{where}: {_code(self.command)}{takes}"


def _code(text: str) -> str:
    line = one_line(text, 400)
    return f"`` {line} ``" if "`" in line else f"`{line}`"


RECIPES = Collection(
    name="recipes",
    noun="recipe",
    type=Recipe,
    layout=Keyed("recipes"),
    file="weights/recipes.json",
    archive="weights/recipes.archive.json",
    finished=("retired", "dismissed"),
    dropped="dismissed",
    kept=("sessions", "last_used", "evidence"),
    routine=("confirm",),
)
