"""Which model the user has chosen as a judge, if any."""

import os
from typing import Annotated, Literal

import msgspec

from brain._core import user_config
from brain._senses import process
from brain._senses.errors import BrainError
from brain._senses.events import digest

Count = Annotated[int, msgspec.Meta(ge=0)]
Seconds = Annotated[float, msgspec.Meta(gt=0, le=86_400)]
Url = Annotated[str, msgspec.Meta(pattern="^https?://")]


class Endpoint(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The settings of an OpenAI-compatible endpoint."""

    url: Url
    model: str
    key_env: str = ""
    timeout: Seconds = 120


class JudgeConfig(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The settings of one judge: a preset, a command or an endpoint."""

    preset: Literal["claude", "codex"] | None = None
    command: str | tuple[str, ...] = ()
    url: Url | None = None
    model: str = ""
    key_env: str = ""
    timeout: Seconds = 120

    def __post_init__(self) -> None:
        if sum(map(bool, (self.preset, self.words, self.url))) != 1:
            raise ValueError("Give exactly one of `preset`, `command` and `url`")
        if self.url and not self.model:
            raise ValueError("A `url` needs a `model`")

    @property
    def words(self) -> list[str]:
        return process.split(self.command) if isinstance(self.command, str) else list(self.command)

    @property
    def key(self) -> str:
        """A hash of the settings. Pauses are kept under it, so mending the settings lifts one."""
        return digest(*(getattr(self, name) for name in JudgeConfig.__struct_fields__))

    @property
    def name(self) -> str:
        """The judge's name in the log, which may be shared: no address and no arguments."""
        return self.preset or self.model or os.path.basename(self.words[0])


class Judges(JudgeConfig, frozen=True):
    """The `judge` section: the first choice, the one to fall back on, and what they may spend."""

    fallback: JudgeConfig | None = None
    calls_per_pass: Count = 160
    calls_per_day: Count = 500

    @property
    def in_order(self) -> list[JudgeConfig]:
        return [self, self.fallback] if self.fallback else [self]


def configured_judges() -> Judges | None:
    """The judges that the user has configured, or None to leave everything to the rules.

    `BRAIN_JUDGE` overrides the user's file, but not its caps.
    """
    if os.environ.get("BRAIN_CHILD"):
        return None  # A judge that runs `brain tick` must not start another.
    match os.environ.get("BRAIN_JUDGE", ""):
        case "":
            return user_config.section("judge", Judges)
        case "rules":
            return None
        case "claude" | "codex" as preset:
            caps = user_config.section("judge", Judges) or Judges(preset=preset)
            return Judges(preset, calls_per_pass=caps.calls_per_pass, calls_per_day=caps.calls_per_day)
        case other:
            raise BrainError(
                f"BRAIN_JUDGE is {other!r}, but must be rules, claude or codex. "
                f"Other judges are set in {user_config.path()}."
            )
