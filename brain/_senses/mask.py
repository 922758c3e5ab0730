"""Masking secrets and the home folder before text reaches disk."""

from __future__ import annotations

import os
import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MASK = "[masked]"

_NAME = r"(?:secret|token|credentials?|(?:api|access|private|secret|auth|signing|encryption)[_-]?key)"
_NAME_CUES = ("secret", "token", "credential", "key")
_PASSWORD = r"(?:passw(?:or)?d|passphrase|_pass|_pwd)"
_IS = r"""(?:[_-]\w{1,20})?(?:\\?["'])?[ \t]{0,8}(?::=|=>|[:=])[ \t]{0,8}"""
_QUOTED = r"""(?:"(?![$\[])[^"\n]{4,512}"|'(?![$\[])[^'\n]{4,512}')"""
_WORD = r"""(?![$\[<{(=-])[^\s"'`&;,\\]++"""
_RANDOM = r"(?=[\w+/=.-]{0,64}\d)(?=[\w+/=.-]{0,64}[a-z])[\w+/=.-]{8,}+(?!\()"
_PREFIXED = {
    "sk-": r"sk-[\w-]{16,}",
    "k_live_": r"[sr]k_live_\w{10,}",
    "k_test_": r"[sr]k_test_\w{10,}",
    "whsec_": r"whsec_\w{16,}",
    "gh": r"gh[pousr]_\w{20,}",
    "github_pat_": r"github_pat_\w{20,}",
    "glpat-": r"glpat-[\w-]{16,}",
    "xox": r"xox[a-z]-[\w-]{10,}",
    "akia": r"AKIA[0-9A-Z]{16}",
    "asia": r"ASIA[0-9A-Z]{16}",
    "aiza": r"AIza[\w-]{30,}",
    "ya29.": r"ya29\.[\w.-]{20,}",
    "hf_": r"hf_[A-Za-z0-9]{30,}",
    "gsk_": r"gsk_[A-Za-z0-9]{30,}",
    "xai-": r"xai-[A-Za-z0-9]{30,}",
    "npm_": r"npm_[A-Za-z0-9]{30,}",
    "pypi-ag": r"pypi-Ag[\w-]{30,}",
    "eyj": r"eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*",
}

# (cues, what stays, what goes). A pattern is compiled and tried only when the text holds one of its cues.
_RULES = (
    *(((cue,), r"(?<![\w-])", secret) for cue, secret in _PREFIXED.items()),
    (("private key",), r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----", r"(?:[^-\[]|-(?!----))++"),
    (("://",), r"://[^\s/:@]{0,100}:", r"(?![$\[])[^\s/]{1,200}(?=@)"),
    (("hooks.slack",), r"hooks\.slack\.com/services/", r"[\w/]+"),
    (("authorization",), r"(?i:authorization[\"']?: ?[\"']?(?:bearer|basic|token) )", _WORD),
    (("bearer ",), r"(?i:bearer )", rf"(?i:{_RANDOM})"),
    (("cookie:",), r"(?i:cookie: )", r"[\w.-]{1,64}=[^\n\"']{8,}"),
    (("curl ",), r"\s(?:-u|--user)[ =][\"']?[\w.@-]{1,100}:(?!\d+\b)", _WORD),
    (("mysql", "sshpass"), r"(?:mysql\w{0,8}\b[^\n|;]{0,200}? -p|sshpass -p ?)", rf"{_QUOTED}|{_WORD}"),
    (("pass", "_pwd"), rf"(?i:{_PASSWORD}=|--{_PASSWORD} )", rf"{_QUOTED}|{_WORD}"),
    (("pass", "_pwd"), rf"(?i:{_PASSWORD}(?:{_IS}| is ))", rf"{_QUOTED}|(?=\S{{0,64}}[\d!@#%*]){_WORD}"),
    (_NAME_CUES, rf"(?i:{_NAME}=|--{_NAME} )", rf"{_QUOTED}|(?=\S{{6}}){_WORD}"),
    (_NAME_CUES, rf"(?i:(?:{_NAME}|api key|_key)(?:{_IS}| is )(?:\\?[\"'])?)", rf"(?i:{_RANDOM})"),
)
_CUES = tuple(dict.fromkeys(cue for cues, _, _ in _RULES for cue in cues))
_SECRET_FIELDS = ("password", "secret", "token", "api_key", "apikey", "authorization")


def mask(text: str) -> str:
    """`text` without its secrets, and with the home folder written `~`. Masking twice changes nothing."""
    if not text.isascii():
        text = text.encode(errors="replace").decode()  # Half a surrogate pair cannot be written as UTF-8.
    if len(text) < 4:
        return text
    lowered = text.lower()
    if found := {cue for cue in _CUES if cue in lowered}:
        for cues, stays, goes in _RULES:
            if not found.isdisjoint(cues):
                text = re.sub(f"({stays})(?:{goes})", rf"\1{MASK}", text)
    if "/" in text or "\\" in text:
        home = os.path.expanduser("~")
        if len(home) > 1 and home in text:
            text = re.sub(rf"(?<![\w.~-]){re.escape(home)}(?![\w-]|\.\w)", "~", text)
    return text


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
