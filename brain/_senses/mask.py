"""Masking secrets and the home folder before text reaches disk."""

from __future__ import annotations

import os
import re
from functools import cache

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MASK = "[masked]"

# Every pattern reads lower-case text and starts with a literal cue. It is compiled only once its cue has
# been seen, and it is tried only where the cue stands, so masking costs little and takes linear time.

# Tokens that their issuers mark with a prefix, and what follows it.
_TOKENS = {
    **dict.fromkeys(("sk-", "glpat-", "whsec_", "sk_live_", "rk_live_", "sk_test_"), r"[\w-]{16,}"),
    **dict.fromkeys(("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"), r"\w{20,}"),
    **dict.fromkeys(("hf_", "gsk_", "xai-", "npm_"), r"[a-z0-9]{30,}"),
    **dict.fromkeys(("akia", "asia"), r"[a-z0-9]{16}\b"),
    **dict.fromkeys(("aiza", "pypi-ag", "ya29."), r"[\w-]{30,}"),
    "xox": r"[a-z]-[\w-]{12,}",
    "eyj": r"[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*",
}
_TOKEN_CHARACTERS = b"abcdefghijklmnopqrstuvwxyz0123456789_-."
_AS_RUNS = bytes.maketrans(_TOKEN_CHARACTERS, b"x" * len(_TOKEN_CHARACTERS))
_SHORTEST_TOKEN = b"x" * 17

_QUOTED = r"""(?:"(?![$\[])[^"\n]{4,512}"|'(?![$\[])[^'\n]{4,512}')"""
_WORD = r"""(?![$\[<{(=-])[^\s"'`&;,\\]++"""
_RANDOM = r"(?=[\w+/=.-]{0,64}\d)(?=[\w+/=.-]{0,64}[a-z])[\w+/=.-]{8,}+(?!\()"
_IS = r"""(?:(?:[_-]\w{1,20})?(?:\\?["'])?[ \t]{0,8}(?::=|=>|[:=])[ \t]{0,8}| is )"""
# After a bare `=` or a flag anything is a secret. Elsewhere it must look like one, or prose would be masked.
_ASSIGNED = rf"({_QUOTED}|(?=\S{{6}}){_WORD})"
_LIKELY = rf"""{_IS}(?:\\?["'])?({_RANDOM})"""
_PASSWORD = rf"=({_QUOTED}|{_WORD})|{_IS}({_QUOTED}|(?=\S{{0,64}}[\d!@#%*]){_WORD})"
_KEY_KINDS = "|".join(
    f"(?<={kind}key)|(?<={kind}[_-]key)" for kind in ("api", "access", "private", "secret", "auth", "signing")
)

# Words that announce a secret, and what follows them. The secret is the group that matches.
_ANNOUNCED = {
    "secret": rf"(?:=|(?<=-secret) ){_ASSIGNED}|{_LIKELY}",
    "token": rf"(?:=|(?<=-token) ){_ASSIGNED}|{_LIKELY}",
    "credential": rf"s?(?:={_ASSIGNED}|{_LIKELY})",
    "key": (
        rf"(?:{_KEY_KINDS})(?:(?:=|(?<=--api-key) ){_ASSIGNED}|{_LIKELY})|(?:(?<=_key)|(?<=api key)){_LIKELY}"
        r"|(?<=private key)(?: block)?-----(?=(?:\s|\\n){1,4}(?:[a-z0-9+/]{16}|proc-type|version))"
        r"((?:(?!\n\0|-----)[\s\S])++)"
    ),
    "pass": (
        rf"(?:w(?:or)?d|phrase|(?<=_pass))(?:{_PASSWORD})"
        rf"|(?:(?<=--pass)w(?:or)?d |(?<=sshpass) -p ?)({_QUOTED}|{_WORD})"
    ),
    "_pwd": _PASSWORD,
    "://": r"[^\s/:@]{0,100}:(?![$\[])([^\s/]{1,200})@|hooks\.slack\.com/services/([\w/]+)",
    "authorization": rf"""["']?: ?["']?(?:bearer|basic|token) ({_WORD})""",
    "bearer ": f"({_RANDOM})",
    "cookie: ": r"""([\w.-]{1,64}=[^\n"']{8,})""",
    "curl ": rf"""(?:[^\n|]{{0,300}}? )?(?:-u|--user)[ =]["']?[\w.@-]{{1,100}}:({_WORD})""",
    "mysql": rf"[^\n|;]{{0,200}}? -p({_QUOTED}|{_WORD})",
}
_CUES = (*_ANNOUNCED, *_TOKENS)
_SECRET_FIELDS = ("password", "secret", "token", "api_key", "apikey", "authorization")


def mask(text: str) -> str:
    """`text` without its secrets, and with the home folder written `~`. Masking twice changes nothing."""
    data = text.encode(errors="replace")  # Half a surrogate pair cannot be written as UTF-8.
    if spans := _secrets(data.lower()):
        parts, done = [], 0
        for start, end in sorted(spans):
            if start >= done:
                parts += [data[done:start], MASK.encode()]
            done = max(done, end)
        data = b"".join([*parts, data[done:]])
    return _without_home(data.decode(errors="replace"))


def has_secret(text: str) -> bool:
    return bool(_secrets(text.encode(errors="replace").lower()))


def _without_home(text: str) -> str:
    if "/" not in text and "\\" not in text:
        return text
    home = _home(os.environ.get("HOME"))
    if len(home) <= 1 or home not in text:
        return text
    place = re.escape(home)
    return re.sub(rf"{place}(?<![\w.~-]{place})(?![\w-]|\.\w)", "~", text)


@cache
def _home(variable: str | None) -> str:
    """Looked up once for each value of HOME, since an import asks for every event."""
    return os.path.expanduser("~")


def _secrets(lowered: bytes) -> list[tuple[int, int]]:
    could_hold_a_token = _SHORTEST_TOKEN in lowered.translate(_AS_RUNS)
    cues = _CUES if could_hold_a_token else _ANNOUNCED
    text = lowered.decode("latin-1")  # Searching text is faster than searching bytes.
    return [
        match.span(match.lastindex or 0)
        for cue in cues
        if cue in text
        for match in _pattern(cue).finditer(lowered)
    ]


@cache
def _pattern(cue: str) -> re.Pattern[bytes]:
    literal = re.escape(cue)
    tail = rf"(?<![\w-]{literal}){_TOKENS[cue]}" if cue in _TOKENS else _ANNOUNCED[cue]
    return re.compile(f"{literal}(?:{tail})".encode())


def mask_all(value: Any) -> Any:
    """Any JSON value, with every string in it masked."""
    if isinstance(value, str):
        return mask(value)
    if isinstance(value, dict):
        return {
            mask(key): MASK if isinstance(item, str) and key.lower() in _SECRET_FIELDS else mask_all(item)
            for key, item in value.items()
        }
    if isinstance(value, list | tuple):
        return [mask_all(item) for item in value]
    return value
