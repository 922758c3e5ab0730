"""JSON through the standard library's C functions, without its `json` package.

Importing that package takes a tenth of all the time that a hook may spend around a call.
"""

from __future__ import annotations

import _json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _Defaults:
    """What `json.JSONDecoder` tells the scanner."""

    strict, object_hook, object_pairs_hook = True, None, None
    parse_int, parse_float, parse_constant = int, float, float


def loads(source: str | bytes) -> Any:
    """As `json.loads`, which is left whatever is unusual or wrong."""
    try:
        text = source.decode() if isinstance(source, bytes) else source
        value, end = _json.make_scanner(_Defaults)(text, 0)  # type: ignore[arg-type]
        if not text[end:].strip(" \t\r\n"):
            return value
    except Exception:
        pass
    import json

    return json.loads(source)


def dumps(value: Any, *, ensure_ascii: bool = True) -> str:
    """As `json.dumps`."""
    quoted = _json.encode_basestring_ascii if ensure_ascii else _json.encode_basestring
    try:
        return "".join(_json.make_encoder(None, None, quoted, None, ": ", ", ", False, False, True)(value, 0))  # type: ignore[arg-type]
    except Exception:
        import json

        return json.dumps(value, ensure_ascii=ensure_ascii)
