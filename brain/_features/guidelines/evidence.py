"""The statements behind guidelines."""

from collections.abc import Iterable

from brain._core.brain import OpenBrain
from brain._features.guidelines.model import Guideline
from brain._features.memory.model import STATEMENTS, Statement
from brain._senses.errors import InputError

ASPECTS = ("preference", "directive")


def preferences(brain: OpenBrain) -> list[Statement]:
    """The current preferences and directives, oldest first.

    One that is dated ahead counts, as nothing would start a pass when its time comes.
    """
    found = (each for each in brain.store.items(STATEMENTS) if each.aspect in ASPECTS)
    return sorted((each for each in found if each.state == "current"), key=lambda each: each.valid_at)


def current_statements(brain: OpenBrain, ids: Iterable[str]) -> list[Statement]:
    """The statements with these ids that are still current."""
    found = (brain.store.get(STATEMENTS, id) for id in ids)
    return [each for each in found if each and each.state == "current"]


def sayings(statements: Iterable[Statement]) -> list[Statement]:
    """The statements, with each that was said more than once listed twice."""
    return [each for each in statements for _ in range(2 if each.repeats else 1)]


def is_unedited_draft(brain: OpenBrain, guideline: Guideline) -> bool:
    """Whether it is a draft that still reads as the rules left it: nobody has worded it, even by hand."""
    if not guideline.is_draft:
        return False
    return any(each.text == guideline.text for each in current_statements(brain, guideline.statements))


def summary(brain: OpenBrain, prefixes: Iterable[str]) -> tuple[str, list[str]]:
    """The text of the most central of the statements that a user names, and all their ids."""
    from brain._features.guidelines import similarity

    named = [brain.store.find(STATEMENTS, prefix) for prefix in prefixes]
    if ended := next((each for each in named if each.state != "current"), None):
        raise InputError(f"Statement {ended.id} is {ended.state}, so no guideline can rest on it.")
    central = similarity.most_central(similarity.word_vectors([each.text for each in named]))
    return named[central].text, list(dict.fromkeys(each.id for each in named))
