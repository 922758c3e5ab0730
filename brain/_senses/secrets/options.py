"""Passwords given as short options, which mean other things to other programs."""

from __future__ import annotations

import re

from brain._senses.secrets.values import LOOKED_AT, looks_random, stands_in, value_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

_USER = r"""(?:["'][^\s:"']{1,100}["']:|(?=[\w-]{16,200}:(?:\s|$))|(\\?["'])?[^\s:"']{0,100}:)"""
_COOKIE = r"""(["'])?[\w.-]{1,64}="""
_GAP = r"(?:=|[ \t]+(?:\\+\n\s*)?)"
# For each cue of `mask`, the rest of the program's name, and what comes just before the password.
_OPTIONS = {
    "curl": ("", rf"(?:-[a-zA-Z]{{0,6}}?[uU]|--(?:proxy-)?user){_GAP}?{_USER}|-b {_COOKIE}"),
    **dict.fromkeys(("http ", "https "), ("", rf"(?:-a|--auth){_GAP}{_USER}")),
    **dict.fromkeys(("mysql", "maria"), ("[a-z_-]{0,20}", r"-p(?!rint|rune\b|erm\b|ath\b)")),
    "mongo": ("[a-z]{0,20}", rf"-p{_GAP}?"),
    **dict.fromkeys(("redis", "valkey"), ("-(?:cli|benchmark)", rf"-a{_GAP}?")),
    "sshpass": ("", rf"(?<=sshpass )-p{_GAP}?"),
    "htpasswd": ("", r"-[a-zA-Z]{0,4}b[a-zA-Z]{0,4}(?: +[^\s|>]{1,200}){1,4} +(?![|>])"),
    "login": ("", rf"-p{_GAP}?"),
    "sqlcmd": ("", rf"-P{_GAP}?"),
    "ldap": ("[a-z]{1,20}", rf"-w{_GAP}?"),
    "smbclient": ("", rf"""-U{_GAP}?(["'])?[^\s%]{{1,100}}%"""),
    "zip": ("", rf"-P{_GAP}?"),
    "7z": ("[az]?", "-p"),
    "openssl": ("", rf"-k{_GAP}"),
    "ssh-keygen": ("", rf"-[NP]{_GAP}"),
    "gh secret": ("", rf"(?:-b|--body){_GAP}"),
    " -u ": ("", rf"-[pP]{_GAP}"),  # Any program, where the value looks like a password.
}
# Up to the end of the command. A line break between quotes or after a backslash does not end it.
_ARGUMENTS = r"""(?:[^\n\0|;&"'\\]|\\++[^\0]|'[^'\0]{0,2000}'|"[^"\0]{0,2000}"|["']|[;&](?=\w))*+"""


def option_values(text: str, lowered: str, cues: Iterable[str]) -> Iterator[tuple[int, int]]:
    for cue in cues:
        rest, option = _OPTIONS[cue]
        name = re.escape(cue.strip()) + rest
        for command in re.finditer(rf"{name}(?:\.exe)?[ \t]{_ARGUMENTS}", lowered):
            for found in re.compile(rf"""(?<=[\s'"])(?:{option})""").finditer(text, *command.span()):
                if span := _value(text, found, must_look_random=cue == " -u "):
                    yield span


def _value(text: str, found: re.Match[str], *, must_look_random: bool) -> tuple[int, int] | None:
    start, end, quote = value_at(text, found.end(), LOOKED_AT)
    value = text[start:end]
    is_port = ":" in value and not value.strip("0123456789.:")
    if stands_in(value, quote) or is_port or (value.startswith("-") and not quote):
        return None
    if must_look_random and not (looks_random(value, 6) and not any(mark in value for mark in "/.:")):
        return None
    if found.lastindex:  # A quote opened before the user's name.
        end = value_at(text, found.start(found.lastindex), 10 * LOOKED_AT)[1]
    elif text[found.start() - 1] in "'\"":
        end = value_at(text, found.start() - 1, 10 * LOOKED_AT)[1]
    else:
        end = value_at(text, found.end(), 10 * LOOKED_AT)[1]
    return (start, end) if end > start else None
