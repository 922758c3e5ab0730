"""The statements behind guidelines."""

from collections.abc import Iterable

from brain._concepts.guidelines import RULES, Guideline
from brain._concepts.statements import STATEMENTS, Statement
from brain._senses.errors import InputError
from brain._senses.text import one_line
from brain._store.mind import Mind

ASPECTS = ("preference", "directive")


def preferences(mind: Mind) -> list[Statement]:
    """Oldest first. One that is dated ahead counts, as nothing would start a pass when its time comes."""
    found = (each for each in mind.store.items(STATEMENTS) if each.aspect in ASPECTS)
    return sorted((each for each in found if each.state == "current"), key=lambda each: each.valid_at)


def behind(mind: Mind, ids: Iterable[str]) -> list[Statement]:
    """Those of these statements that still hold."""
    found = (mind.store.get(STATEMENTS, id) for id in ids)
    return [each for each in found if each and each.state == "current"]


def sayings(statements: Iterable[Statement]) -> list[Statement]:
    """The same words on two occasions are one statement, but as good as two."""
    return [each for each in statements for _ in range(2 if each.repeats else 1)]


def is_rough(mind: Mind, guideline: Guideline) -> bool:
    """Whether it is a draft that still reads as the rules left it: nobody has worded it, even by hand."""
    if (guideline.state, guideline.worded_by, guideline.amends) != ("proposed", RULES, None):
        return False
    return any(each.text == guideline.text for each in behind(mind, guideline.statements))


def cited(statement: Statement) -> str:
    times = f", {len(statement.repeats) + 1} times" if statement.repeats else ""
    return f'{statement.valid_at:%Y-%m-%d} {one_line(statement.asserted_by, 40)}{times}: "{statement.text}"'


def summary(mind: Mind, prefixes: Iterable[str]) -> tuple[str, list[str]]:
    """The text of the most central of the statements that a user names, and all their ids."""
    from brain._concepts.guidelines import grouping

    named = [mind.store.find(STATEMENTS, prefix) for prefix in prefixes]
    if ended := next((each for each in named if each.state != "current"), None):
        raise InputError(f"Statement {ended.id} is {ended.state}, so no guideline can rest on it.")
    central = grouping.most_central(grouping.word_vectors([each.text for each in named]))
    return named[central].text, list(dict.fromkeys(each.id for each in named))
