"""Merging two versions of a state file for git.

The merged log is not there yet, so the result only has to parse and to carry every edit that no log
holds. The next command puts the rest right.
"""

from brain._store.layout import ROSTER, Document, roster_digest, roster_gap
from brain._store.mutation import Fields

STALE = "merged"  # A rev that is never current.


def merge(base: Document, ours: Document, theirs: Document) -> Document:
    """The three-way merge of a state file, item by item and field by field."""
    old, mine, yours = ({item["id"]: item for item in each.items} for each in (base, ours, theirs))
    # An item that one side took out stays out. If nobody deleted it by hand, the log brings it back.
    ids = sorted(id for id in {*mine, *yours} if id not in old or (id in mine and id in yours))
    items = [_item(old.get(id, {}), mine.get(id) or yours[id], yours.get(id) or mine[id]) for id in ids]
    rest = _fields(base.rest, ours.rest, theirs.rest)
    if ROSTER in rest:
        digest = roster_digest(_written(items))
        for gap in {_gap(ours), _gap(theirs)}:
            digest ^= gap
        rest[ROSTER] = f"{digest:012x}"
    return Document(items, rest)


def _item(base: Fields, ours: Fields, theirs: Fields) -> Fields:
    if theirs in (base, ours) or ours == base:
        return theirs if ours == base else ours
    if theirs.get("rev") == base.get("rev"):
        ours, theirs = theirs, ours  # Their change is in no log, so it must survive here.
    return _fields(base, ours, theirs) | {"rev": STALE}


def _fields(base: Fields, ours: Fields, theirs: Fields) -> Fields:
    """Each side's changes; ours where both changed a field."""
    return theirs | {key: value for key, value in ours.items() if key not in theirs or value != base.get(key)}


def _gap(document: Document) -> int:
    return roster_gap(document, _written(document.items))


def _written(items: list[Fields]) -> list[str]:
    return [item["id"] for item in items if "rev" in item]
