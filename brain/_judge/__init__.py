"""Asking for judgement: one kind of question, which rules, the calling agent or a model can answer."""

from collections.abc import Callable, Sequence


def embedding_backend() -> tuple[str, Callable[[Sequence[str]], list[list[float]]]] | None:
    """The model's name and a function that embeds texts, if the user has set an endpoint for that."""
    from brain._judge import user_config
    from brain._judge.choice import Endpoint

    chosen = user_config.section("embeddings", Endpoint)
    if chosen is None:
        return None
    from brain._judge.endpoint import EndpointJudge

    return chosen.model, EndpointJudge(chosen).embed
