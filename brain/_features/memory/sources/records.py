"""Each object of a JSON or JSONL file is an episode, or an issue or pull request with its comments."""

from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from io import BufferedReader
from itertools import chain, islice

import msgspec

from brain._core.json_records import Records
from brain._features.memory.model import Draft
from brain._features.memory.sources import github
from brain._senses import clock, hosts
from brain._senses.errors import InputError

_HEAD = 20  # Records read to tell a transcript.
_NAMES = ("id", "session", "speaker", "agent", "source")
_SECONDS_SINCE_1970 = (1e8, 1e10)  # Outside this, a number is rather 20260302, or milliseconds.


def read(file: BufferedReader, name: str, records: Records) -> Iterator[tuple[int, Draft]]:
    """The drafts in a file, each with the number of its line. A damaged record is skipped."""
    stream = records.read(file)
    head = list(islice(stream, _HEAD))
    if hosts.transcript_reader([record for _, record in head], name):
        raise InputError("it is a transcript. Run `brain import` on it, then `brain remember --transcripts`")
    for number, record in chain(head, stream):
        try:
            drafts = list(github.read(record, name)) if github.recognises(record) else [draft_of(record)]
        except (InputError, msgspec.ValidationError) as error:
            records.skip(number, str(error))
        else:
            yield from ((number, draft) for draft in drafts)


def draft_of(record: Mapping[str, object]) -> Draft:
    """The draft for a connector's record, which needs only `text`. Raises InputError for a wrong field."""
    if not isinstance(record, Mapping) or not isinstance(text := record.get("text"), str):
        raise InputError("an episode needs `text`")
    id, session, speaker, agent, source = (_name(name, record.get(name)) for name in _NAMES)
    return Draft(
        text=text,
        id=id,
        ts=_time(record.get("ts")),
        session=session,
        speaker=speaker,
        agent=agent,
        source=source,
        labels=_labels(record.get("labels")),
    )


def _name(field: str, value: object) -> str:
    if not isinstance(value, str | int | None):
        raise InputError(f"`{field}` must be text")
    return "" if value is None else str(value)


def _time(value: object) -> datetime | None:
    if isinstance(value, int | float) and _SECONDS_SINCE_1970[0] <= value < _SECONDS_SINCE_1970[1]:
        return datetime.fromtimestamp(value, UTC)
    return None if value in (None, "") else clock.parse(str(value), "`ts`")


def _labels(value: object) -> tuple[str, ...]:
    labels = value.split(",") if isinstance(value, str) else value or ()
    if not isinstance(labels, list | tuple):
        raise InputError("`labels` must be a list")
    return tuple(_name("labels", label) for label in labels)
