"""Puts and removes one marked block of ours in a text file that is otherwise the user's."""

MARKDOWN = "<!-- {} -->"
HASH = "# {}"
EXPORT = "plainbrain export"  # The name of the block that `brain export` keeps.


def put(text: str, body: str, comment: str, name: str = "plainbrain") -> str:
    newline = "\r\n" if "\r\n" in text or text.endswith("\r") else "\n"
    begin, end = _marks(comment, name)
    block = f"{begin}\n{body.strip()}\n{end}".replace("\n", newline)
    if pieces := _around(text, begin, end):
        return block.join(pieces)
    return f"{text}{newline if text else ''}{block}{newline}"


def remove(text: str, comment: str, name: str = "plainbrain") -> str:
    if not (pieces := _around(text, *_marks(comment, name))):
        return text
    newline = "\r\n" if "\r\n" in text else "\n"
    before, after = pieces[0].removesuffix(newline), pieces[1].removeprefix(newline)
    lines_would_join = before and after and not before.endswith("\n") and not after.startswith(newline)
    return before + (newline if lines_would_join else "") + (after if before else after.removeprefix(newline))


def body(text: str, comment: str, name: str) -> str:
    """What stands between the marks, or "" if there is no block."""
    begin, end = _marks(comment, name)
    _, found, inside = text.rpartition(end)[0].rpartition(begin)
    return inside if found else ""


def count_marks(text: str, comment: str, name: str) -> int:
    return sum(map(text.count, _marks(comment, name)))


def without_export(text: str) -> str:
    """The text with our exported block emptied, since nothing may be learned from what we wrote."""
    return text.replace(inside, "\n") if (inside := body(text, MARKDOWN, EXPORT)).strip() else text


def _marks(comment: str, name: str) -> tuple[str, str]:
    return comment.format(f"{name}: begin"), comment.format(f"{name}: end")


def _around(text: str, begin: str, end: str) -> tuple[str, str] | None:
    head, _, after = text.rpartition(end)
    before, found, _ = head.rpartition(begin)
    return (before, after) if found else None
