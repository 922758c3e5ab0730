#!/usr/bin/env python3
"""Is a prompt too vague to hand to an agent?

`vagueness.py check TEXT` prints the prompt to use. It exits 0 if that is unchanged, and 1 if rewritten.
"""

import argparse
import re
import sys

# BEGIN THRESHOLDS
VAGUE_WORDS = 1  # [1, 3] step +1: How many grand words make a prompt vague, if it names no file
# END THRESHOLDS

GRAND = re.compile(r"\b(?:comprehensive|robust|production[\W_]{0,3}ready|enterprise|scalable)(?:ly)?\b", re.I)
PATH = re.compile(
    r"""
      (?:\.{0,2}|~|[A-Za-z]:)[/\\]\w.*                         # ./run, /etc/hosts, C:\app
    | (?:src|lib|app|bin|cmd|pkg|tests?|docs?|scripts)[/\\].*  # A slash alone proves nothing: and/or, CI/CD.
    | \w.*[/\\]                                                # billing/
    | (?!(?:Node|Next|Nuxt|Vue|React|Express)\.js$).*\w\w\.[a-z][a-z0-9]{0,5}(?::\d+){0,2}
    | (?:.*/)?(?:\w\.(?:py|c|h|js|ts|go|rs|sh|md)|\.[a-z][\w.-]+|Makefile|Dockerfile|README)
    """,
    re.VERBOSE,
)
LONGEST_PATH = 260
# An errand has no file to name, and its "comprehensive insurance" or "Enterprise" is only what a thing is
# called.
ERRAND = re.compile(
    r"""\W*(?:please\s+)?(?:ask|book|buy|call|cancel|collect|confirm|e-?mail|invite|order|pay|phone|pick\s+up
    |remind|renew|rent|reply|reschedule|reserve|return|ring|schedule|send|tell|text
    |(?:get|make|request)\s(?:\S+\s){0,5}(?:appointment|booking|payment|quote|refund|reservation)s?)\b""",
    re.VERBOSE | re.I,
)
BUILDING = re.compile(
    r"\b(?:add|be|build|create|design|develop|implement|make|refactor|set up|write)\b", re.I
)
# A day, a time, a sum, an address, or a name after a word that points to one.
PARTICULAR = re.compile(
    r"(?i:\b(?:mon|tues|wednes|thurs|fri|satur|sun)day\b|\btomorrow\b)|\d:\d\d|[$€£]\d|\w@\w"
    r"|\b(?:at|for|from|to|with) [A-Z][a-z]"
)

REWRITE = """This request is too broad to build as it stands ({words}), and it names no file:

{request}

Do this with it:
1. Read the code that it concerns before you change anything.
2. Pick one small, concrete piece of it, and build that piece well, with a test.
3. If no such piece is clear, build nothing. Write a short spec that names the files and the steps."""


def names_a_file(prompt: str) -> bool:
    words = (word.lstrip("([<'\"`“‘*").rstrip(")]>'\"`”’*.,;:!?") for word in prompt.split())
    return any(len(word) <= LONGEST_PATH and "://" not in word and PATH.fullmatch(word) for word in words)


def is_an_errand(prompt: str) -> bool:
    return bool(ERRAND.match(prompt) or (PARTICULAR.search(prompt) and not BUILDING.search(prompt)))


def rewritten(prompt: str, vague_words: float = VAGUE_WORDS) -> str:
    """The prompt itself, unless it is vague."""
    grand = dict.fromkeys(" ".join(word.lower().split()) for word in GRAND.findall(prompt))
    if len(grand) < max(vague_words, 1) or names_a_file(prompt) or is_an_errand(prompt):
        return prompt
    request = "\n".join(f"> {line}" for line in prompt.splitlines())
    return REWRITE.format(words=", ".join(f'"{word}"' for word in grand), request=request)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["check"])
    parser.add_argument("text", nargs="*", help="the prompt; read from stdin if there is none")
    prompt = " ".join(parser.parse_args().text) or sys.stdin.buffer.read().decode("utf-8-sig", "replace")
    if not (prompt := prompt.strip()):
        parser.error("the prompt is empty")
    print(result := rewritten(prompt))
    return 0 if result == prompt else 1


if __name__ == "__main__":
    sys.exit(main())
