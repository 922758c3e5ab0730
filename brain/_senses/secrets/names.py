"""Secrets that follow a name such as `password` or `API_KEY`, in any format.

The same names stand in prose and code, before things that are no secret. So the less the name and the
spelling say, the more the value must look like one.
"""

from __future__ import annotations

import re

from brain._senses.secrets.values import LOOKED_AT, is_path, looks_random, stands_in, value_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

_ENDINGS = {"pass": ("word", "phrase", "wd"), "pw": ("d",), "credential": ("s",), "auth": ("orization",)}
_ENDINGS |= {"sig": ("nature",), "key": ("s",)}
_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyz0123456789_-"
_PASSWORDS = ("password", "passwd", "passphrase", "storepass", "keypass", "requirepass", "masterauth")
_SHORT_PASSWORDS = ("pass", "pwd", "pw")
_KEY_KINDS = tuple(
    "api access private secret auth signing encryption account master license app subscription client "
    "role".split()
)
# A name that ends so, or starts so, is about a secret and does not hold one.
_ABOUT = tuple(
    "file path dir name id url uri type length count stdin env limit field header prefix at ttl usage "
    "policy endpoint ref arn helper s".split()
)
_NOT_HELD = tuple("--no- --ask- --with- max min_ num_ is_ use_ public next_public".split())
_SETTERS = ("config set ", "configure set ", "secrets set ", "setx ", "setenv ")
_WORDS = """
true false null none nil undefined yes no on off required optional string str text int number bool boolean any
bytes varchar secretstr option await new not is a an the must should can cannot to for of or and in if
include omit same-origin read write inherit invalid incorrect missing expired empty flag command permission
""".split()
_ODD = set("0123456789!@#%^*")
_SCHEMES = tuple("bearer basic token apikey api-key key digest negotiate ntlm bot oauth".split())

_SIGN = (
    r"""(?:\\*["'`]\]?|\*\*| for \S{1,60}(?= is | = |: ))?(?:"""
    # Two fields, of which one holds the name and the other the value.
    r"""(?P<pair>,?\s{1,40}\\*["']?value\\*["']?[:=] ?)"""
    r"|(?P<block>: [|>][+-]?\r?\n +)"
    r"|(?P<below>:\r?\n {1,40}(?=[^\s:]{1,200}(?:\r?\n|$)))"
    r"|(?P<equals>=(?![=>]))"
    r"|(?P<spaced>(?:: ?[\w&]{3,9})?[ \t]{0,40}(?:[:?]?=>?)(?!=)[ \t]{0,40}(?:`|[bru@]?(?:\"\"|'')?(?=[\"']))"
    r"|[ \t]{1,40}[:?]?=>?[ \t]{0,8})"
    r"|(?P<colon> ?:(?!:)(?:\*\*)?[ \t]{0,40}`?)"
    r"|(?P<tag>(?:</key>\s{0,40}<string)?>\s{0,40}(?:<!\[cdata\[)?)"
    r"""|(?P<comma>(?<=["']), ?(?=\\*["'])|\((?=\\*["']))"""
    r"|(?P<cell> {1,40}\| {1,40}`?)"
    r"|(?P<prose> (?:is|was|to)(?: now)?:? `?)"
    r"|(?P<space>[ \t]{1,40}(?:\\\n\s{0,40})?`?))"
)
_CODE = (
    r"[A-Za-z_][\w.?:]*(?:[(<]|\[\D)|(?:self|this|process|os|config|cfg|settings|args|req|env|var)\.|[({\[]"
)


def named_values(text: str, lowered: str, cues: Iterable[str]) -> Iterator[tuple[int, int]]:
    for cue in cues:
        at = 0
        while (at := lowered.find(cue, at)) >= 0:
            start, at = at, at + len(cue)
            at += next((len(each) for each in _ENDINGS.get(cue, ()) if lowered.startswith(each, at)), 0)
            following = text[at : at + 1]
            if following.islower() or (following.isupper() and text[at - 1].isupper()):
                continue  # Part of a longer word, such as `passed` or `tokens`.
            if span := _secret_after(text, lowered, start, at):
                yield span
                at = span[1]


def _secret_after(text: str, lowered: str, cue_start: int, cue_end: int) -> tuple[int, int] | None:
    left, right = lowered[max(0, cue_start - 64) : cue_start], lowered[cue_end : cue_end + 32]
    first = cue_start - len(left) + len(left.rstrip(_NAME_CHARACTERS))
    last = cue_end + len(right) - len(right.lstrip(_NAME_CHARACTERS))
    before = lowered[max(0, first - 64) : first].rpartition("\n")[2]
    kind = _kind(lowered[first:cue_start], lowered[cue_start:cue_end], lowered[cue_end:last], before)
    if not kind or not (sign := re.compile(_SIGN).match(lowered, last)):
        return None
    if kind == "header":
        return None if sign.lastgroup in ("space", "prose") else _credentials(text, lowered, sign.end())
    setting = _Setting(text, text[first:last], kind, before, sign)
    if not setting.is_secret():
        return None
    if before.endswith(("-e '", '-e "', "- '", '- "')) and sign[0] == "=":  # Quoted as a whole.
        return setting.start, max(setting.whole_end(), value_at(text, first - 1)[1])
    return setting.start, setting.whole_end()


def _kind(prefix: str, cue: str, suffix: str, before: str) -> str:
    """What the name holds: a `password`, a `secret`, a `header`, `maybe` a secret, or none."""
    if suffix.endswith(_ABOUT) or prefix.startswith(_NOT_HELD):
        return ""
    if before.endswith(("/etc/", "--- ")) or prefix == "no":  # The password file, a test's verdict, sudoers.
        return ""
    word, owner = prefix + cue, prefix.rstrip("_-") or before.rstrip(" .")
    if cue == "authorization":
        return "header"
    if word.endswith(_PASSWORDS):
        return "password"
    if cue in _SHORT_PASSWORDS:
        return _kind_of_short(prefix, cue, suffix, before)
    if cue in ("sig", "signature"):
        return "maybe" if before.endswith(("?", "&", ", ")) else ""
    if cue == "auth":
        return "" if suffix else "secret" if prefix == "_" else "maybe"
    if cue == "keys":
        return "maybe" if owner.endswith(_KEY_KINDS) else ""
    if cue == "key" and not owner.endswith(_KEY_KINDS):
        return "maybe" if not suffix and (prefix or before.endswith(("?", "&"))) else ""
    return (
        "maybe" if suffix.strip("_-0123456789") not in ("", "key", "key_base", "value", "data") else "secret"
    )


def _kind_of_short(prefix: str, cue: str, suffix: str, before: str) -> str:
    """What a name with `pass` or `pw` in it holds."""
    if prefix.endswith(("by", "com", "old", "first_", "second_", "low", "high")):
        return ""
    if suffix:
        return "maybe" if prefix and suffix[0] == "_" else ""
    is_owned = prefix.endswith(("_", "-")) or (prefix and cue == "pass") or before.endswith(";")
    return "password" if is_owned else "short"


class _Setting:
    """A name and the value after it. `before` is what precedes the name on its line, in lower case."""

    def __init__(self, text: str, name: str, kind: str, before: str, sign: re.Match[str]) -> None:
        self.text, self.name, self.kind, self.before = text, name, kind, before
        self.spelling, self.at = sign.lastgroup, sign.end()
        self.start, self.end, self.quote = value_at(text, self.at, LOOKED_AT)
        if self.spelling == "tag":
            self.start, self.quote = self.at, '"'
            content, closed, _ = text[self.at : self.at + 2_000].partition("]]>" if "[" in sign[0] else "</")
            is_leaf = closed and not set("<\n\0") & set(content.strip())
            self.end = self.at + len(content.rstrip()) if is_leaf else self.at
        self.value = text[self.start : self.end]
        self.is_variable = name.isupper() and len(name) > 4
        # In a configuration file the name starts its line, and the value takes the rest of it.
        self.rest = text[self.start : self.start + LOOKED_AT].partition("\n")[0].partition(" #")[0].rstrip()
        starts_line = before.strip(" \t-+>0123456789→") in ("", "export") or before.endswith(".")
        self.fills_line = starts_line and not self.quote and not self.rest.endswith(tuple(",;{.)?:"))

    def whole_end(self) -> int:
        end = self.end if self.spelling == "tag" else value_at(self.text, self.at)[1]
        if self.kind == "password" and self.fills_line and self.spelling in ("colon", "spaced", "block"):
            return max(end, self.start + len(self.rest))
        return end

    def is_secret(self) -> bool:
        value = self.value
        if self._is_no_value():
            return False
        if self.spelling == "cell":  # Of a table, unless it is a pipe.
            return self.before.rstrip(" `*").endswith("|") and self.kind != "maybe" and looks_random(value)
        if self.kind == "maybe":
            is_slug = (value.islower() or value.isupper()) and set("-_./:") & set(value)
            is_assigned = self.spelling not in ("space", "prose", "comma")
            return is_assigned and (self.is_variable or not is_slug) and looks_random(value, 12)
        if self.spelling == "comma":
            return (self.is_variable or self.kind == "password") and not value.isupper() and self._looks_it()
        if self.spelling == "space":
            return self._is_argument()
        if self.spelling in ("prose", "below") or self.kind == "short":
            return self._looks_it() or (self.kind == "password" and bool(self.quote) and " " not in value)
        return self._is_assigned()

    def _is_no_value(self) -> bool:
        """Whether it is a placeholder, a plain word, code, or the working directory."""
        value, name = self.value, self.name.lower()
        if stands_in(value, self.quote) or value.lower().rstrip(".") in (*_WORDS, name):
            return True
        if name.endswith("pwd") and (value[0] in "/~." or value[1:2] == ":"):
            return True
        is_literal = self.quote or (self.is_variable and looks_random(value))
        return not is_literal and bool(re.match(_CODE, value))

    def _looks_it(self) -> bool:
        if self.kind == "password" and len(self.value) > 3 and _ODD & set(self.value.rstrip("!*")):
            return True
        return looks_random(self.value, 8 if self.kind == "secret" else 6)

    def _is_argument(self) -> bool:
        """With only a space between them, as after a flag, and in SQL, netrc files and prose."""
        name, value, is_password = self.name, self.value, self.kind == "password"
        if name.startswith("-"):
            return not value.startswith(("-", ">", "<")) and (is_password or len(value) >= 6)
        if self.before.startswith(("env ", "machine ", "default login ")) or self.before.endswith(_SETTERS):
            return is_password or self.is_variable or "_" in name or self._looks_it()
        if is_password and (self.quote or (self.fills_line and self.rest == value and name.islower())):
            return name.isupper() or self.before.endswith(("with ", "encrypted ", "  ")) or self._looks_it()
        return looks_random(value, 6 if is_password else 16) and not set("/.:(=") & set(value)

    def _is_assigned(self) -> bool:
        name, value, is_password = self.name.lower(), self.value, self.kind == "password"
        is_exported = self.is_variable and self.spelling == "equals"
        if not is_password and (len(value) < 6 or value.isdigit() or is_path(value)):
            return is_exported and value[0].isalnum() and len(value) > 3
        if is_exported or name.startswith("-") or self._looks_it():
            return True
        is_specific = name not in ("token", "credential", "credentials")  # A parser has tokens too.
        if self.quote:
            return is_password or (not set(" :") & set(value) and (is_specific or len(value) >= 12))
        # `token=access_token` and `secret = vault.value` pass a variable on.
        is_compound = self.spelling == "spaced" and not value.isalpha()
        if value.replace(".", "_").isidentifier() and (is_compound or value.lower().endswith(name[-3:])):
            return self.is_variable and value.isalpha()
        if self.spelling in ("equals", "pair", "block"):
            return True
        is_header = name.startswith("x-") or self.before.endswith(("-h '", '-h "'))
        if self.spelling == "colon" and (self.is_variable or is_header):
            return True
        return self.fills_line and (is_specific or len(value) >= 16)


def _credentials(text: str, lowered: str, at: int) -> tuple[int, int] | None:
    """What an authorization header holds, after its scheme if it names one."""
    start, end, quote = value_at(text, at, LOOKED_AT)
    scheme, space, _ = lowered[start : start + 20].partition(" ")
    has_scheme = bool(space) and scheme.replace("-", "").isalnum()
    if has_scheme and (scheme in _SCHEMES or not looks_random(scheme)):
        start += len(scheme) + 1
    start, end, quote = value_at(text, start, LOOKED_AT)
    value = text[start:end]
    if stands_in(value, quote) or value.lower() in _WORDS or re.match(_CODE, value):
        return None
    is_secret = looks_random(value) or (has_scheme and scheme in _SCHEMES and value.lower() != "token")
    return (start, end if quote else value_at(text, start)[1]) if is_secret else None
