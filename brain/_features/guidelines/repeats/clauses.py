"""Splits a message into the clauses that its writer typed, and tells the orders among them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from brain._features.guidelines.repeats import vocabulary as v
from brain._features.guidelines.repeats.model import Mood

LONGEST_MESSAGE = 4000  # Anything longer is mostly pasted, so that only its first line is read.
_LONGEST_SENTENCE = 400


class Clause(NamedTuple):
    text: str  # Without what only softens an order, such as "can you".
    mood: Mood
    step: int  # Clauses share a number until a sentence ends or "then" comes.


_FENCED = re.compile(r'```.*?(?:```|\Z)|""".*?"""|<([a-z][\w-]*)[^<>]*>.*?</\1>', re.DOTALL)
_HEADING = re.compile(r"^#{1,4} \S", re.MULTILINE)
_WRAP = re.compile(r"(?<=[a-z,]) *\n {1,2}(?=[a-z])")
_PASTED = re.compile(r"\s*(?:[>|$❯+⏺⎿│✓✗#{}\[<]|at \S+[(:]|\S*(?:Error|error|warning):|\d+:\d\d)|\s{4}|\t")
_LEAD = re.compile(r"^\s*(?:[-*•]\s|\d+[.)]\s|/[\w:-]+(?:\s|$))")
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<! \.)\s+|(?<=[。！？।])|; |: | [-–—]+ ")
_QUOTED = re.compile(r'`[^`]*`|"[^"]*"|“[^”]*”|\([^()]*\)')
_JOINT = re.compile(r",? (?:and )?then,? |,? (?:and|but|&) |, ", re.IGNORECASE)
_OPENERS = re.compile(rf"(?:{v.OPENER}[\s,:!.-]*)*", re.IGNORECASE)
_ASKING = re.compile(rf"(?:{v.ASKING}|{v.REMINDING})\s*", re.IGNORECASE)
_CONDITION = re.compile(v.CONDITION, re.IGNORECASE)
_REMARK = re.compile(v.REMARK)
# "Imports should be at the top" is of them all, where "the button should be blue" is a task.
_COMMANDING = re.compile(
    rf"{v.FORBIDDING}|always\b|only \w+|git \w+|we use (?!{v.DETERMINER}|{v.POINTING})"
    r"|(?!the )(?:\w+ )?\w+[^\Wsiu]s (?:should|must)\b"
)
# An order may have no verb that we know, or none in front: "rubocop before committing", "short answers pls".
_TERSE = re.compile(rf"(?:\S+ ){{1,4}}(?:{v.AT_A_STEP}|(?:first|please|pls|plz)\W*$)")
_WHEN_YOU = re.compile(rf"when(?:ever)? you (?:\S+ ){{2,8}}?(?:{'|'.join(sorted(v.VERBS - v.STEERING))}) \w")
_DETAIL = re.compile(r"(?:as|in|with|not) (?:an? |the )?[\w./-]+\W*$")  # "Open a PR, as a draft."
_VERB_AND_OBJECT = re.compile(rf"[a-z-]+(?<!ed)(?<!ing)(?<!ly)(?<![^s]s) {v.DETERMINER}")
# "Test is red" and "build failed" start with a noun that could be a verb.
_NOUN_FIRST = re.compile(r"\S+ (?:(?!an? )\S+ )?(?:is|are|was|were|has|still|fail(?:s|ed|ing)|seems|looks)\b")
_COMPLAINS = re.compile(rf"\b(?:{v.AMISS}|(?:is|are|it|nothing)\b)")
_SUBCLAUSE = re.compile(r"\S+ (?:sure|if|that|whether|what|it|this|there|they)\b")
_ENGLISH = re.compile(rf"\b(?:{v.ENGLISH}|{v.AMISS})")
_PATH = re.compile(r"\S*[/\\]\S*|\S*\d\S*")
_COMMA = re.compile(r", |[，、،] ?")
_LOOKING = re.compile(r"^(?:take|have) a (?:quick )?(?=look)", re.IGNORECASE)
_FOR_GOOD = re.compile(rf"\b{v.FOR_GOOD},? ?", re.IGNORECASE)
# "Never seen it" and "always fails" report, where "never push" orders.
_REPORTING = (
    rf"(?:always|never),? (?:{v.REMARK}|{v.PAST}|\w+(?:[^e]ed|ing|[^s]s)\b)"
    r"|no .*\b(?:is|are|was|were|found|exists?)\b(?! needed)"
)
_CUSTOM = rf"we (?:always|never) (?:{'|'.join(sorted(v.VERBS - v.STEERING - {'get', 'have'}))})\b"
_ALWAYS = re.compile(rf"(?!{_REPORTING})(?:always|never|(?:don'?t|do not) ever) \S|{_CUSTOM}")
_FROM_NOW_ON = re.compile(rf"\b{v.FROM_NOW_ON}", re.IGNORECASE)
_DISMISSING = re.compile(rf"\b{v.DISMISSING}", re.IGNORECASE)


def clauses(message: str) -> list[Clause]:
    """The clauses that the user typed in a message, in order."""
    found: list[Clause] = []
    for sentence in _sentences(message):
        first = found[-1].step + 1 if found else 0
        found += [each._replace(step=first + each.step) for each in _split(sentence) if each.text.strip()]
    return found


def typed_lines(message: str) -> Iterator[str]:
    """The lines that the user typed: none of code, logs, quotations or a slash command's template."""
    typed = _FENCED.sub("\n", message[: 5 * LONGEST_MESSAGE]).replace("\r\n", "\n")
    if heading := _HEADING.search(typed):
        typed = typed[: heading.start()]
    if len(typed) > LONGEST_MESSAGE:
        typed = typed.partition("\n")[0][:LONGEST_MESSAGE]
    for line in _WRAP.sub(" ", typed).splitlines():
        if not _PASTED.match(line):
            yield " ".join(_LEAD.sub("", line).split())


def _sentences(message: str) -> Iterator[str]:
    for line in typed_lines(message.replace("’", "'")):
        for sentence, _ in _pieces(line, _SENTENCE_END):
            if 0 < len(sentence) <= _LONGEST_SENTENCE and not _DISMISSING.search(sentence):
                yield sentence


def _pieces(text: str, separator: re.Pattern[str]) -> Iterator[tuple[str, str]]:
    """Each piece with the separator before it. Nothing is split inside quotes or brackets."""
    start, before = 0, ""
    for match in separator.finditer(_QUOTED.sub(lambda quoted: "x" * len(quoted[0]), text)):
        yield text[start : match.start()], before
        start, before = match.end(), match[0]
    yield text[start:], before


def _split(sentence: str) -> list[Clause]:
    """Split a sentence wherever a new order starts. A condition stays with the order that it leads to."""
    if _is_foreign(sentence):
        return _split_foreign(sentence)
    if rule := _outright(sentence):
        return [Clause(rule, "rule", 0)]
    found: list[Clause] = []
    step = 0
    for piece, joint in _pieces(sentence, _JOINT):
        text, mood = _read(piece)
        if not text:
            continue
        step += "then" in joint.lower()
        last = found[-1] if found else None
        if last and mood == "order" and last.mood == "remark" and _is_occasion(last.text):
            found[-1] = Clause(f"{last.text}, {text}", mood, step)
        elif (
            last
            and mood != "order"
            and not ("," in joint and _starts_remark(text) and not _DETAIL.match(text))
        ):
            found[-1] = last._replace(text=last.text + joint + piece)
        else:
            found.append(Clause(text, mood, step))
    return found


def _outright(sentence: str) -> str | None:
    """A sentence as an order, if it says that it holds for good."""
    text, mood = _read(_FOR_GOOD.sub("", sentence).strip())
    if not text or text.rstrip("?.!").endswith(" now") or (mood != "order" and text.endswith("?")):
        return None
    announced = _FOR_GOOD.search(sentence) if mood == "order" else _FROM_NOW_ON.search(sentence)
    return text if announced or _ALWAYS.match(text.lower()) else None


def _read(piece: str) -> tuple[str, Mood]:
    """A piece of English without its openers, and whether it is an order."""
    text = _after(_LOOKING, _after(_OPENERS, piece.strip()))
    if _ASKING.match(text):
        text = _after(_LOOKING, _after(_OPENERS, _after(_ASKING, text)))
        return text, "remark" if _REMARK.match(text.lower()) else "order"
    plain = text.lower()
    if re.match(_REPORTING, plain):
        return text, "remark"
    if _COMMANDING.match(plain) or (_WHEN_YOU.match(plain) and not _COMPLAINS.search(plain)):
        return text, "order"
    if _starts_remark(text) or (_NOUN_FIRST.match(plain) and not _SUBCLAUSE.match(plain)):
        return text, "remark"
    verb = plain.split(" ")[0].rstrip(".!")
    is_order = verb in v.VERBS or verb in v.TYPOS or _VERB_AND_OBJECT.match(plain) or _TERSE.match(plain)
    return text, "order" if is_order else "remark"


def _after(pattern: re.Pattern[str], text: str) -> str:
    match = pattern.match(text)
    return text[match.end() :] if match else text


def _is_occasion(text: str) -> bool:
    """Whether a remark says when to act. "If I click it" starts an account of what happened."""
    return bool(_CONDITION.match(text)) and text.lower().split()[1:2] != ["i"]


def _starts_remark(text: str) -> bool:
    return bool(_REMARK.match(text.lower()) or _CONDITION.match(text))


def _is_foreign(sentence: str) -> bool:
    prose = _QUOTED.sub("", sentence).lower()
    if sum(letter > "\u036f" and letter.isalpha() for letter in prose) > len(prose) / 4:
        return True
    words = _PATH.sub("", prose).split()
    start = _read(sentence)[0].lower()
    is_english = _ENGLISH.search(prose) or start.split(" ")[0] in v.VERBS or _COMMANDING.match(start)
    return len(words) >= 4 and not is_english and not _FOR_GOOD.search(prose)


def _split_foreign(sentence: str) -> list[Clause]:
    """Split at commas, unless the sentence as a whole is a rule, a question or a report."""
    if (mood := _foreign_mood(sentence)) in ("rule", "remark"):
        return [Clause(sentence, mood, 0)]
    return [Clause(piece, _foreign_mood(piece), 0) for piece, _ in _pieces(sentence, _COMMA) if piece]


def _foreign_mood(sentence: str) -> Mood:
    plain = sentence.lower().rstrip("。.!！")
    if plain.endswith(("?", "？", "؟")) or v.AMISS_ABROAD.search(plain):
        return "remark"
    asks_for_good = v.FOR_GOOD_ABROAD.search(plain) and v.ASKING_ABROAD.search(plain)
    return "rule" if asks_for_good or v.FROM_NOW_ON_ABROAD.match(plain) else "unknown"
