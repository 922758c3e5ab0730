"""The log's record that a redaction happened."""

from msgspec import Struct

from brain._core.plugin import Plugin
from brain._store.collection import Collection


class Redaction(Struct, frozen=True):
    id: str  # Random, so that it says nothing of the text.


REDACTIONS = Collection(name="redactions", noun="redaction", type=Redaction)
PLUGIN = Plugin(collections=(REDACTIONS,))
