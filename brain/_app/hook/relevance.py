"""The file of all that may bear on a prompt, indexed by word, and choosing from it without the store."""

from __future__ import annotations

import json
import math
import os

from brain._senses import files, find
from brain._senses.hosts.fields import parsed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

    from brain._senses.hosts.fields import Record

COMPILED = os.path.join("local", "relevance.json")

_SHARED_WORDS = 2  # One shared word is mostly chance.
_FOLDERS = ("habits", "loops", "memory", "operations")


def stamps(root: str) -> dict[str, list[str]]:
    """How the files behind the lines look now, here and in the personal brain.

    `weights/` stands apart, since a failed call changes it in the middle of a session.
    """
    brains = root, find.personal_brain()
    others = [each for brain in brains for folder in _FOLDERS for each in _listing(brain, folder)]
    return {
        "weights": [each for brain in brains for each in _listing(brain, "weights")],
        "others": [*others, files.stamp(os.path.join(root, "config.yaml"))],
    }


def load(root: str) -> Record:
    return parsed(files.read_bytes(os.path.join(root, COMPILED)))


def save(root: str, compiled: Record) -> None:
    files.local_folder(root)
    files.replace(os.path.join(root, COMPILED), json.dumps(compiled).encode())


def index(texts: list[str]) -> Record:
    """For each word the numbers of the texts that hold it, and the length of each text's vector."""
    from brain._text.lexical import WordRarity
    from brain._text.tokens import words

    documents = [dict.fromkeys(words(text)) for text in texts]
    rarity, holders = WordRarity(documents), dict[str, list[str]]()
    for number, document in enumerate(documents):
        for word in document:
            holders.setdefault(word, []).append(str(number))
    return {
        # As text, so that a prompt decodes the numbers of its own words alone.
        "holders": {word: " ".join(numbers) for word, numbers in holders.items()},
        "lengths": [math.hypot(*map(rarity.weight, document)) for document in documents],
    }


def choose(compiled: Record, prompt: str, given: Collection[str]) -> list[Record]:
    """The few lines that are most similar to a prompt, leaving out the ids in `given`."""
    from brain._text.lexical import WordRarity
    from brain._text.tokens import words

    lines, rarity = compiled["lines"], WordRarity()
    holders = {word: compiled["holders"].get(word, "").split() for word in words(prompt)}
    rarity.documents = len(lines)
    rarity.holding.update({word: len(numbers) for word, numbers in holders.items()})
    shared = dict[int, list[float]]()
    for word, weight in rarity.vector(holders).items():
        product = weight * rarity.weight(word)
        for number in holders[word]:
            shared.setdefault(int(number), []).append(product)
    similarity = {
        number: round(math.fsum(products) / compiled["lengths"][number], 9)
        for number, products in sorted(shared.items())
        if len(products) >= _SHARED_WORDS and lines[number]["id"] not in given
    }
    ranked = sorted(similarity, key=lambda number: -similarity[number])[: compiled["most"]]
    return [lines[number] for number in ranked if similarity[number] >= compiled["likeness"]]


def _listing(root: str, folder: str) -> list[str]:
    try:
        return sorted(map(files.stamp, os.scandir(os.path.join(root, folder))))
    except OSError:
        return []
