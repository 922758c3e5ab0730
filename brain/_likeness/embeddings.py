"""Whether embeddings are turned on, and which model gives them."""

from functools import cache
from typing import TYPE_CHECKING, Annotated

from msgspec import Meta, Struct

from brain._senses.errors import warn
from brain._senses.text import one_line
from brain._store.mind import Mind
from brain._store.settings import Settings

if TYPE_CHECKING:
    from brain._likeness.vectors import Backend, Embedder

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"


class SemanticSettings(Settings, frozen=True):
    section = "semantic"
    enabled: Annotated[bool, Meta(description="Also compare by meaning; needs plainbrain[semantic]")] = False


class _Choice(Struct, frozen=True, forbid_unknown_fields=True):
    """From the user's own config, since a model is code and a brain's folder must not choose what runs."""

    model: str = DEFAULT_MODEL


def embedder(mind: Mind) -> "Embedder | None":
    """None unless embeddings are turned on and the model loads. Not for a hook, nor under the lock."""
    if not mind.settings(SemanticSettings).enabled:
        return None
    from brain._judge import embedding_backend, user_config
    from brain._likeness.vectors import Embedder

    chosen = embedding_backend()
    model = chosen[0] if chosen else (user_config.section("semantic", _Choice) or _Choice()).model
    backend = chosen[1] if chosen else _load(model)
    return backend and Embedder(model, backend, None if mind.dry else mind.database("vectors"))


def fall_back(problem: object) -> None:
    """Say that a comparison is by words alone, and why."""
    warn(f"No embeddings, so texts are compared by their words: {one_line(str(problem))}")


@cache
def _load(model: str) -> "Backend | None":
    try:
        from brain._likeness import onnx

        return onnx.load(model)
    except ImportError as error:
        fall_back(f"{error}. Install plainbrain[semantic].")
    except Exception as error:  # The hub, the tokeniser and the runtime each have errors of their own.
        fall_back(f"{model} cannot be loaded ({error})")
    return None
