"""Whether embeddings are turned on, and which model gives them."""

from functools import cache
from typing import TYPE_CHECKING, Annotated

from msgspec import Meta, Struct

from brain._core.brain import OpenBrain
from brain._core.settings import Settings
from brain._senses.errors import BrainError, warn
from brain._senses.text import one_line

if TYPE_CHECKING:
    from brain._judge.choice import Endpoint
    from brain._text.vectors import Backend, Embedder


DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"


class SemanticSettings(Settings, frozen=True):
    section = "semantic"
    enabled: Annotated[bool, Meta(description="Also compare by meaning; needs plainbrain[semantic]")] = False


class _Choice(Struct, frozen=True, forbid_unknown_fields=True):
    """The local embedding model that the user's own config names.

    A model is code, and a brain's folder must not choose what runs.
    """

    model: str = DEFAULT_MODEL


def uses_embeddings(brain: OpenBrain) -> bool:
    return brain.settings(SemanticSettings).enabled


def embedder(brain: OpenBrain) -> "Embedder | None":
    """The embedder, or None unless embeddings are turned on and the model loads.

    Do not call it from a hook, or under the lock.
    """
    if not brain.settings(SemanticSettings).enabled:
        return None
    from brain._text.vectors import Embedder

    model, backend = _chosen()
    if backend is None:
        return None
    return Embedder(model, backend, None if brain.dry else brain.database("vectors"))


def fall_back(problem: object) -> None:
    """Warn that texts are compared by their words alone, and why."""
    warn(f"No embeddings, so texts are compared by their words: {one_line(str(problem))}")


def _chosen() -> tuple[str, "Backend | None"]:
    """The user's endpoint if there is one, or else a model on this machine."""
    from brain._core import user_config
    from brain._judge.choice import Endpoint

    if endpoint := user_config.section("embeddings", Endpoint):
        return endpoint.model, _connect(endpoint)
    model = (user_config.section("semantic", _Choice) or _Choice()).model
    return model, _load(model)


def _connect(endpoint: "Endpoint") -> "Backend | None":
    from brain._judge.endpoint import EndpointJudge

    try:
        return EndpointJudge(endpoint).embed
    except BrainError as error:
        fall_back(error)
        return None


@cache
def _load(model: str) -> "Backend | None":
    try:
        from brain._text import onnx

        return onnx.load(model)
    except ImportError as error:
        fall_back(f"{error}. Install plainbrain[semantic].")
    except Exception as error:  # The hub, the tokeniser and the runtime each have errors of their own.
        fall_back(f"{model} cannot be loaded ({error})")
    return None
