"""Each object of a JSON or JSONL file is an episode, or an issue or pull request with its comments."""

from collections.abc import Iterator
from io import BufferedReader
from itertools import chain, islice

import msgspec

from brain._core.json_records import Records
from brain._features.memory.model import Draft
from brain._features.memory.sources import fields, github
from brain._senses import hosts
from brain._senses.errors import InputError

_HEAD = 20  # Records read to tell a transcript.


def read(file: BufferedReader, name: str, records: Records) -> Iterator[tuple[int, Draft]]:
    """The drafts in a file, each with the number of its line. A damaged record is skipped."""
    stream = records.read(file)
    head = list(islice(stream, _HEAD))
    if hosts.transcript_reader([record for _, record in head], name):
        raise InputError("it is a transcript. Run `brain import` on it, then `brain remember --transcripts`")
    for number, record in chain(head, stream):
        try:
            drafts = list(github.read(record, name)) if github.recognises(record) else [fields.read(record)]
        except (InputError, msgspec.ValidationError) as error:
            records.skip(number, str(error))
        else:
            yield from ((number, draft) for draft in drafts)
