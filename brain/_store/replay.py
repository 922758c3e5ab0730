"""Folding mutations into an item. Replay knows no rules, so an old log reads the same under new ones."""

from collections.abc import Iterable, Iterator

from brain._store.mutation import Fields, Mutation

DIGITS = 10  # Enough for any weight, and few enough to drop binary noise such as 0.39999999999999997.


def replay(mutations: Iterable[Mutation]) -> Fields | None:
    """The item that its mutations describe, whatever their order and however often they repeat."""
    item, rev = None, ""
    for mutation, after in steps(in_order(mutations)):
        item, rev = after, revised(rev, mutation.id)
    return None if item is None else item | {"rev": rev}


def steps(mutations: Iterable[Mutation]) -> Iterator[tuple[Mutation, Fields | None]]:
    """Each mutation, in the order given, with the item as it leaves it."""
    item = None
    causes: set[str | None] = set()
    for mutation in mutations:
        if mutation.once is None or mutation.once not in causes:
            causes.add(mutation.once)
            item = apply(item, mutation)
        yield mutation, item


def in_order(mutations: Iterable[Mutation]) -> list[Mutation]:
    return sorted({mutation.id: mutation for mutation in mutations}.values(), key=lambda each: each.order)


def apply(item: Fields | None, mutation: Mutation) -> Fields | None:
    if item is None and mutation.create is not None:
        item = mutation.create | {"id": mutation.target}
    if item is None or any(item.get(name) != value for name, value in (mutation.guard or {}).items()):
        return item
    item = item | (mutation.set or {})
    for name in mutation.unset or ():
        item.pop(name, None)
    for name, amount in (mutation.add or {}).items():
        item[name] = round((item.get(name) or 0) + amount, DIGITS)
    for name, push in (mutation.push or {}).items():
        item[name] = [*(item.get(name) or ()), *push.items][-push.limit :]
    return item


def revised(rev: str, id: str) -> str:
    """A digest with one more id in it. XOR makes the order irrelevant."""
    return f"{int(rev or '0', 16) ^ int(id[:12], 16):012x}"
