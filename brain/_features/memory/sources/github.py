"""What `gh issue list --json` and `gh pr list --json` print: an episode for each item, comment and review."""

from collections.abc import Iterator, Mapping
from datetime import datetime

import msgspec

from brain._features.memory.model import Draft
from brain._senses.events import digest


class _Named(msgspec.Struct, frozen=True):
    login: str | None = None
    name: str | None = None


class _Post(msgspec.Struct, frozen=True, rename="camel"):
    id: str | int | None = None
    body: str | None = None
    author: _Named | None = None
    created_at: datetime | None = None
    submitted_at: datetime | None = None
    url: str | None = None


class _Item(_Post, frozen=True, rename="camel"):
    number: int | None = None
    title: str = ""
    state: str = ""
    labels: tuple[_Named, ...] = ()
    comments: tuple[_Post, ...] = ()
    reviews: tuple[_Post, ...] = ()


def recognises(record: Mapping[str, object]) -> bool:
    """Whether a JSON record looks like an issue or a pull request from `gh`."""
    return "text" not in record and "title" in record and bool(record.keys() & {"number", "url", "body"})


def read(record: object, source: str) -> Iterator[Draft]:
    """The drafts for an issue or pull request, and for its comments and reviews.

    The user picks the fields, so any may be missing. Without `url`, numbers are told apart by file.
    """
    item = msgspec.convert(record, _Item)
    thread = item.url or f"{source}#{item.number or item.title}"
    labels = tuple(filter(None, ["github", item.state.lower(), *(label.name for label in item.labels)]))
    heading = f"#{item.number} {item.title}" if item.number else item.title
    yield _draft(item, digest("github", thread), f"{heading}\n\n{item.body or ''}", thread, labels)
    for post in item.comments + item.reviews:
        if post.body and post.body.strip():
            own_id = digest("github", thread, post.id or post.url or post.body)
            yield _draft(post, own_id, post.body, thread, ("github",))


def _draft(post: _Post, own_id: str, text: str, thread: str, labels: tuple[str, ...]) -> Draft:
    return Draft(
        id=own_id,
        text=text.strip(),
        ts=post.created_at or post.submitted_at,
        session=thread,
        speaker=(post.author and post.author.login) or "",
        source=post.url or thread,
        labels=labels,
    )
