"""Each message of an mbox or `.eml` file is an episode, and each thread a session."""

import re
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from email import message_from_bytes, policy
from email.message import EmailMessage, Message
from email.utils import parseaddr, parsedate_to_datetime
from io import BufferedReader
from itertools import chain, pairwise

from brain._core.json_records import Records
from brain._features.memory.model import Draft
from brain._features.memory.sources import MBOX_START
from brain._senses.errors import InputError
from brain._senses.events import digest

_ESCAPED_FROM = re.compile(rb"^>(?=>*From )")
# The line that opens a message has a time of day, or is bare as Thunderbird writes it, and a header follows.
_OPENING = re.compile(rb"From (?:.{0,400}\d:\d\d.{0,80}|-? ?\r?)$")
_HEADER = re.compile(rb"[!-9;-~]+:|>From ")
_BLOCKS = (
    "address, article, blockquote, br, dd, div, dt, footer, h1, h2, h3, h4, h5, h6, header, hr, li, p, pre, "
    "section, td, th, tr"
)


def read(file: BufferedReader, name: str, records: Records) -> Iterator[tuple[int, Draft]]:
    """The draft for each message of the file, with its number."""
    head, is_single = file.peek(1).lstrip(), name.lower().endswith(".eml")
    if head and not (re.match(MBOX_START, head) or (is_single and _HEADER.match(head))):
        form = (
            "a mail begins with a header"
            if is_single
            else "an mbox file begins with a line `From SENDER DATE`"
        )
        raise InputError(f"{form}, and its lines end in LF or CRLF")
    for number, raw in enumerate([file.read().lstrip()] if is_single else _split(file), 1):
        yield number, _draft(message_from_bytes(raw, policy=policy.default))


def _split(lines: Iterable[bytes]) -> Iterator[bytes]:
    """The bytes of each message.

    The standard `mailbox` needs a file to seek in, and mail may come through a pipe.
    """
    message: list[bytes] = []
    for line, following in pairwise(chain(lines, [b""])):
        if _OPENING.match(line) and (_HEADER.match(following) or not message):
            if message:
                yield b"".join(message)
            message = []
        elif message or line.strip():
            message.append(_ESCAPED_FROM.sub(b"", line))
    if message:
        yield b"".join(message)


def _draft(message: EmailMessage) -> Draft:
    name, address = parseaddr(_header(message, "From"))
    own_id = _header(message, "Message-ID")
    thread = f"{_header(message, 'References')} {_header(message, 'In-Reply-To')} {own_id}".split()
    labels = (label.strip() for label in _header(message, "X-Gmail-Labels").split(","))
    return Draft(
        id=own_id and digest("mail", own_id),
        text=f"{_header(message, 'Subject')}\n\n{_body(message)}".strip(),
        ts=_sent(message),
        session=thread[0].strip("<>") if thread else "",
        speaker=name or address,
        labels=("mail", *filter(None, labels)),
    )


def _header(message: EmailMessage, name: str) -> str:
    try:
        return str(message.get(name, "")).strip()
    except (ValueError, IndexError, AttributeError):
        return ""  # The parser raises these on malformed addresses and ids.


def _sent(message: EmailMessage) -> datetime | None:
    try:
        sent = parsedate_to_datetime(_header(message, "Date"))
    except ValueError:
        return None
    return sent if sent.tzinfo else sent.replace(tzinfo=UTC)


def _body(part: Message) -> str:
    """All the text that is shown inline. Of alternatives, the first that has any: plain comes before HTML."""
    if part.get_content_disposition() == "attachment":
        return ""
    if part.is_multipart():
        texts = [
            text for each in part.get_payload() if isinstance(each, Message) and (text := _body(each).strip())
        ]
        return "\n\n".join(texts[:1] if part.get_content_subtype() == "alternative" else texts)
    content = part.get_payload(decode=True)
    if part.get_content_type() not in ("text/plain", "text/html") or not isinstance(content, bytes):
        return ""
    try:
        text = content.decode(part.get_content_charset("utf-8"), errors="replace")
    except LookupError:
        text = content.decode(errors="replace")  # Such as "unknown-8bit".
    return _shown(text) if part.get_content_subtype() == "html" else text


def _shown(html: str) -> str:
    """The text that a reader sees, a line for each block."""
    from selectolax.lexbor import LexborHTMLParser

    page = LexborHTMLParser(html)
    page.strip_tags(["script", "style", "title"])
    for block in page.css(_BLOCKS):
        block.insert_before("\n")
        block.insert_after("\n")
    lines = (" ".join(line.split()) for line in page.text().splitlines())
    return "\n".join(filter(None, lines))
