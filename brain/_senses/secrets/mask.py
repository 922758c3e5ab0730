"""Masking secrets and the home folder before text reaches disk.

A secret is known by its shape (here), by its name (`names`), or as a program's option
(`options`). Nothing is imported or compiled until its literal cue has been seen, and a pattern is
tried only where its cue stands, so masking costs the hook little and takes linear time.
"""

from __future__ import annotations

import os
import re
from functools import cache

from brain._senses.text import visible

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import Any

    Span = tuple[int, int]

MASK = "[masked]"

# Tokens that their issuers mark with a prefix, and what follows it. These patterns read lower-case text.
_TOKENS = {
    **dict.fromkeys(("sk-", "sk_live_", "rk_live_", "sk_test_", "rk_test_", "whsec_"), r"[\w-]{16,}"),
    **dict.fromkeys(("glpat-", "glrt-", "gldt-", "gocspx-", "xapp-", "sb_secret_"), r"[\w-]{16,}"),
    **dict.fromkeys(("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "dckr_pat_"), r"[\w-]{20,}"),
    **dict.fromkeys(("hf_", "gsk_", "xai-", "npm_", "shpat_", "dop_v1_", "lin_api_"), r"[a-z0-9]{30,}"),
    **dict.fromkeys(("akia", "asia"), r"[a-z0-9]{16}\b"),
    **dict.fromkeys(("aiza", "pypi-ag", "ya29.", "hvs.", "age-secret-key-"), r"[\w-]{30,}"),
    "sg.": r"[\w-]{16,64}\.[\w-]{16,}",
    "xox": r"[a-z]-[\w-]{12,}",
    "eyj": r"[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*",
}
_TOKEN_CHARACTERS = b"abcdefghijklmnopqrstuvwxyz0123456789_-."
_AS_RUNS = bytes.maketrans(_TOKEN_CHARACTERS, b"x" * len(_TOKEN_CHARACTERS))
_SHORTEST_TOKEN = b"x" * 17

# Other cues, and what follows them. The secret is the group that matches.
_SHAPES = {
    "private key": (
        r"(?: block)?-----(?=[^\0]{0,80}?(?:[a-z0-9+/]{16}|proc-type|version))((?:(?!\n\0|-----)[\s\S])++)"
    ),
    "://": (
        # A token in place of the user, or a password. That may hold a slash, and is not a port.
        r"(?=[a-z_-]{0,99}\d)([\w-]{12,400})(?::x-oauth-basic|:)?@"
        r"""|[^\s/:"']{0,100}:(?![$][{(a-z_]+[})]?@|[\[{<]|\d{1,5}/|/|x-oauth-basic@)"""
        r"""([^\s"'/]{1,400}|[^\s"'@]{1,400})@"""
    ),
    "hooks.slack.com/": r"[a-z]+/([\w/]{12,})",
    "/api/webhooks/": r"\d+/([\w-]{20,})",
    "identified ": r"""(?:with \w+ )?by (?:password )?\\?["']?(?![$\[])((?<=["'])[^\n"'\\]+|\w*\d\w*)""",
    "_pat=": r"""["']?(?=[a-z_-]{0,64}\d)([\w-]{12,})""",  # A personal access token.
    "--password-stdin": r"""[^\n|;<]{0,200}<<< ?["']?(?![$\["'])([^\s"']{1,400})""",
    "response=": r"""\\?"(\w{16,})""",  # Of an authorization header's digest.
    "auth=(": r"""["'][^"'\n]{0,100}["'], ?["'](?![$\[{])([^"'\n]{1,200})""",
    "bearer ": r"(?=[\w+/=.~-]{0,64}\d|[a-z]{20})([\w+/=.~-]{8,})",
    "cookie": r"""(?:\\?["']?\]?(?::| =) ?|(?<=--cookie)[ =])\\?["']?([\w.-]{1,64}=[^\n"'\\]{4,})""",
}
_PIPED = (
    r"""(?:echo (?:-n )?|printf (?:["']?%s(?:\\n)?["']? )?)["']?(?![$\["'%-])([^\s"'|]{1,400})["']? ?\| ?"""
    r"(?:sudo -S|[^\n|;]{1,200}--(?:password-stdin|with-token))"
)
_DSN = r"""\w:(?![$\[{<%])([^\s"':]{1,200})@(?:tcp|unix)\("""  # As Go's MySQL driver writes it.
_NAME_CUES = ("pass", "pw", "secret", "token", "credential", "key", "auth", "sig")
# Programs that take a password as an option. `options` has their options.
_PROGRAM_CUES = (
    *("curl", "http ", "https ", "mysql", "maria", "mongo", "redis", "valkey", "sshpass", "htpasswd"),
    *("login", "sqlcmd", "ldap", "smbclient", "zip", "7z", "openssl", "ssh-keygen", "gh secret", " -u "),
)


def mask(text: str) -> str:
    """`text` without its secrets, and with the home folder written `~`. Masking twice changes nothing."""
    text = text.encode(errors="replace").decode()  # Half a surrogate pair cannot be written as UTF-8.
    if "\x1b" in text and has_secret(visible(text)):  # A colour code can stand between a name and its value.
        text = visible(text)
    return _without_home(_covered(text, _secrets(text)))


def mask_words(words: Sequence[str]) -> list[str]:
    """A program's arguments, masked before any quoting can hide where a secret starts and ends."""
    line = " ".join(
        word if re.fullmatch(r"-\w?c", before) else re.sub(r"""[\s"'`&;,|\\]""", "_", word)
        for before, word in zip(["", *words], words, strict=False)
    )
    spans, masked, start = _secrets(line), [], 0
    for word in words:
        end = start + len(word)
        inside = [(max(a, start) - start, b - start) for a, b in spans if a < end and b > start]
        masked.append(mask(_covered(word, inside + _secrets(word))))
        start = end + 1
    return masked


def mask_all(value: Any, name: str = "") -> Any:
    """Any JSON value, with every string in it masked. `name` is what the value is called, if anything."""
    if isinstance(value, str):
        return MASK if value and _is_secret_field(name, value) else mask(value)
    if isinstance(value, dict):
        return {mask(key): mask_all(item, key) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [mask_all(item, name) for item in value]
    return value


def has_secret(text: str) -> bool:
    return bool(_secrets(text))


def _is_secret_field(name: str, value: str) -> bool:
    if not _could_name_a_secret(name):
        return False
    label = f'"{name}": "'
    return any(start == len(label) for start, _ in _secrets(f'{label}{value}"'))


@cache
def _could_name_a_secret(name: str) -> bool:
    return any(cue in name.lower() for cue in (*_NAME_CUES, "cookie"))


def _covered(text: str, spans: Iterable[Span]) -> str:
    parts, done = [], 0
    for start, end in sorted(spans):
        if start >= done:
            parts += [text[done:start], MASK]
        done = max(done, end)
    return "".join([*parts, text[done:]])


def _secrets(text: str) -> list[Span]:
    lowered = text.replace("İ", "i").lower()  # The one letter that grows when it is lowered.
    cues = [cue for cue in _SHAPES if cue in lowered and (cue != "://" or "@" in text)]
    if _SHORTEST_TOKEN in lowered.encode(errors="replace").translate(_AS_RUNS):
        cues += [cue for cue in _TOKENS if cue in lowered]
    spans = [match.span(match.lastindex or 0) for cue in cues for match in _pattern(cue).finditer(lowered)]
    if cues := [cue for cue in _NAME_CUES if cue in lowered]:
        from brain._senses.secrets.names import named_values

        spans += named_values(text, lowered, cues)
    if "--password-stdin" in text or "sudo -S" in text or "--with-token" in text:
        spans += [match.span(1) for match in re.finditer(_PIPED, text)]
    if "@tcp(" in text or "@unix(" in text:
        spans += [match.span(1) for match in re.finditer(_DSN, text)]
    if "-" in text and (cues := [cue for cue in _PROGRAM_CUES if cue in lowered]):
        from brain._senses.secrets.options import option_values

        spans += option_values(text, lowered, cues)
    return spans


@cache
def _pattern(cue: str) -> re.Pattern[str]:
    literal = re.escape(cue)
    if cue not in _TOKENS:
        return re.compile(f"{literal}(?:{_SHAPES[cue]})", re.ASCII)
    # A token starts a word, or follows an escape such as \n or %20.
    starts = rf"(?:(?<![\w-]{literal})|(?<=\\[nt]{literal})|(?<=%\w\w{literal}))"
    return re.compile(f"{literal}{starts}{_TOKENS[cue]}", re.ASCII)


def _without_home(text: str) -> str:
    if "/" not in text and "\\" not in text:
        return text
    for home in _homes(os.environ.get("HOME")):
        if len(home) > 1 and home in text:
            place = re.escape(home)
            text = re.sub(rf"{place}(?<![\w.~-]{place})(?![\w-]|\.\w)", "~", text)
    return text


@cache
def _homes(variable: str | None) -> tuple[str, ...]:
    """The spellings of the home folder, cached for each value of HOME. Git Bash has two of its own."""
    home = os.path.expanduser("~")
    slashed = home.replace("\\", "/")
    return (home, slashed, f"/{home[0].lower()}{slashed[2:]}") if home[1:3] == ":\\" else (home,)
