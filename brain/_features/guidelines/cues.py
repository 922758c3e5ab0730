"""Scoring how much a sentence reads as a lasting rule, by its form and by the cues in it."""

import re
from functools import cache

from brain._features.guidelines import grammar as g

# A sentence needs five points. Its form alone may give them; a likely form needs one strong cue or two weak
# ones; and any other order needs a strong cue and a weak one. A sign of the task at hand undoes a strong cue.
RULE_THRESHOLD = 5
RULE, LIKELY, ORDER = 5, 3, 1
STRONG, WEAK, AGAINST = 3, 1, -3

# Where a clause starts, past whatever only softens an order.
_CLAUSE = (
    rf"(?:^|[,;:] | - (?=always|never|don)| (?:so|but) |(?<=here )|{g.PROJECT} )"
    r"(?:(?:please|just|so|and|then|also|(?:try|remember|forget) to|(?:make|be) sure(?: to| you)?) ){0,2}"
)
_PRESENT = rf"(?!{g.STATE}|\w+ed\b|{g.NOT}|{g.ING})[a-z]"
_OF_A_KIND = rf"(?:{g.BARE}\S* ){{0,2}}(?:{g.PLURAL}|code|{g.ING}|everything|nobody)"
_KIND = rf"(?:(?:{g.EVERY}|our|new) (?!{g.POINTER}|of\b)\S+|{_OF_A_KIND})"
_YOU_ACT = rf"you(?:'re (?:not sure|unsure|{g.ING})| (?!think)(?:{g.ACT}|hit|find|see|notice|finish))"

# The ways in which a rule can be put. A sentence earns the points of the best one that fits.
_SENTENCE_FORMS = [
    # from now on; our convention is; ... is forbidden
    (RULE, rf"\b{g.FOR_GOOD}"),
    (RULE, rf"(?<!about )\b(?:our|house|team|my) (?:\w+ )?{g.CUSTOM}(?: here)?(?: (?:is|are|to|that)\b|:)"),
    (
        RULE,
        rf"^(?:the |new |general |golden |we have a )?{g.CUSTOM}(?: here is\b|(?: is)?(?: (?:to|that)\b|:))",
    ),
    (RULE, rf"\b(?:is|are) {g.BANNED}|^call me\b|^you(?:'re| are) not allowed"),
    # never push; we usually squash; this project uses
    (RULE, rf"{_CLAUSE}(?:always|never|{g.NOT} ever),? (?:ever )?(?:`|{_PRESENT}\w*(?<![^s]s)\b)"),
    (RULE, rf"\b(?:we|you) (?:(?:should|must|will|need to|have to) )?{g.USUALLY} (?:want|{_PRESENT})"),
    (RULE, rf"\b(?:this|our|the|my) {g.PROJECT} (?:only )?(?:uses|follows|prefers|requires|targets|{g.NOT})"),
    (RULE, r"\bwe(?:'re| are) (?:an? \S+ (?:shop|team|house)|on [a-z]+,)|\bstandardi[sz]ed? on\b"),
    # avoid globals; stop apologising; handlers should; we squash; we don't mock
    (RULE, rf"{_CLAUSE}(?:prefer|favou?r|avoid|stick (?:to|with)|default to|stay away|only use)\b"),
    (RULE, rf"{_CLAUSE}(?:stop|quit) {g.ING}"),
    (RULE, rf"^(?:nobody|no one|everyone|everybody) (?:ever )?{g.ACT_S}"),
    (RULE, rf"{_CLAUSE}{_KIND}(?: \S+){{0,3}}? (?:only )?{g.MUST}"),
    (RULE, rf"^{g.BARE}\S* (?:goes|belongs|lives) (?:in|under|through)\b"),
    (RULE, rf"(?:{_CLAUSE}|\bthat )we (?:{g.NOT} |only |all )?(?:(?!get\b){g.ACT}|like|do\b)"),
    # don't mock; no semicolons; errors are returned; use tabs
    (LIKELY, rf"{_CLAUSE}(?:(?:don'?t|do not|let'?s not) (?:just )?(?!worry){_PRESENT}|no need to)"),
    (LIKELY, rf"^we (?:{g.NOT} |only )?(?!only|\w+n'?t\b){_PRESENT}"),
    (LIKELY, rf"\byou (?:must|should not|shouldn'?t)\b|^(?!it\b).* (?:should|must) never {g.ACT}"),
    (LIKELY, rf"{_CLAUSE}no (?!need|{g.NO_BAN}|{g.POINTER})(?![^,]*\b{g.REPORTING})[a-z]"),
    (LIKELY, rf"{_CLAUSE}no (?!{g.NO_BAN})more "),
    (LIKELY, rf"{_CLAUSE}{_KIND} (?:(?:is|are) (?!{g.ING}|{g.AMISS})|{g.USUALLY} |only )|^our \S+ {g.NOT}"),
    (
        LIKELY,
        rf"^(?:our \S+|{g.PLURAL}) (?:{g.ACT}|happens?)|^(?!it|that|this)\S+ \S+ (?:never|only) {g.ACT_S}",
    ),
    (LIKELY, rf"{_CLAUSE}(?:only )?{g.MANNER}"),
    # you should; I want; a PR should; type hints everywhere
    (LIKELY, rf"\b(?:we|you) (?:should|must|need to|have to)(?:n'?t| not)? (?:always |never |only )?{g.ACT}"),
    (
        LIKELY,
        rf"\b(?:i|we)(?: {g.NOT}| {g.USUALLY})? (?:want|expect|prefer|like)\b|\bi'd (?:like|prefer|rather)",
    ),
    (LIKELY, rf"^when {g.ING}[^,]*, {g.BARE}"),
    (LIKELY, rf"^(?:make sure|ensure) (?:that )?{_KIND}|^you (?:{g.NOT} need|should be {g.ING})"),
    (LIKELY, rf"^an? \S+ {g.MUST}|\bfeel free to|\byou (?:can|may) {g.ACT}"),
    (LIKELY, r"^(?!.*\b(?:is|are|was|i|we|you|(?<!in )the)\b).{6,60}(?:, please| everywhere| only)\W*$"),
    # any other order, duty or constant
    (ORDER, rf"{_CLAUSE}(?:only |always )?{g.ACT}"),
    (ORDER, rf"^(?!it\b).* {g.MUST}|^{g.BARE}.* (?:is|are) always\b"),
]

# What else the sentence holds. Each counts once.
_CUES = [
    # It holds every time, everywhere or for everything.
    (STRONG, r"\b(?:whenever|any ?time|every ?time|each time) (?:you|we|i (?:say|ask)|an?)\b"),
    (STRONG, r"\b(?:before|after|with|on) (?:every|each|any)\b"),
    (WEAK, rf"\b(?:anything|everything|whatever|{g.PLURAL}|code) you (?:{g.ACT}|didn'?t|haven'?t)"),
    (WEAK, r"\b(?:every|any) (?:\S+ ){1,3}(?:before|after)\b"),
    (STRONG, r"\b(?:always|never|ever|any ?more|by default|in general|generally|usually)\b"),
    (STRONG, rf"\b(?:in|on|for|across|throughout) (?:this|our|my|all)(?: my| our)? {g.PROJECT}"),
    (WEAK, r"\baround here\b|^we .* here\b"),
    (WEAK, rf"\b(?!anything,){g.EVERY}(?! (?:the|of|these|those|\d))"),
    # It names an occasion that recurs, or a field: "when writing tests", "for Python,".
    (
        STRONG,
        r"\b(?:when|if|before|after|unless|without|until) "
        rf"(?:{g.ING}|an? |unsure|explicitly|asked|i (?:ask|say|tell)|{_YOU_ACT})",
    ),
    (WEAK, rf"^(?:for|in) {g.BARE}\S*(?: \S+){{0,2}}, (?:{g.NOT} )?(?:{g.ACT}|we )"),
    (WEAK, r"\b(?:unless|only)\b"),
    # Its nouns are generic.
    (WEAK, rf"{_CLAUSE}(?:we )?(?:{g.NOT} |only |stop )?(?:{g.ACT}|{g.ING}) (?:your |--|(?!any){g.BARE})"),
    (
        WEAK,
        rf"(?:^|\b(?:{g.ACT}|{g.ING}|in|for|on|to|of|at|with|no|not|like|want) )(?:{g.BARE}\S* )?{g.PLURAL}",
    ),
    (WEAK, rf"\b{g.CRAFT}| --\w"),
    (WEAK, r"^(?!.*\b(?:the|an?|this|that|it|\d+)\b)"),
    # It is about how the agent should treat the user.
    (WEAK, rf"\b{g.CONDUCT}"),
    # It corrects or reminds.
    (WEAK, r", (?:not|never) |\b(?:instead of|rather than|over|but not|but never)\b"),
    (WEAK, rf"\b{g.REMINDING}"),
    # It is about the work at hand.
    (AGAINST, rf"^[^,;:]*\b(?:this|these|those)\b(?! {g.PROJECT})"),
    (AGAINST, r"^[^,;:]*\b(?:it|them|that|there)(?:\W*$|,| (?:to|in|is|as|for)\b)(?<!for it)"),
    (AGAINST, rf"\b{g.UNDER_WAY}"),
    (AGAINST, rf"^{g.MAKING}(?!.*\b(?:always|never|whenever|every|when|if|before|after|not)\b)"),
    (AGAINST, r"https?:|[@#]\w|\bline \d|\w\(|\.\.\.|\binstead\W*$"),
    (AGAINST, r"\b(?<!that )(?<!s you )(?<!what you )(?:was|were|did|didn't|had|got|would|could|will)\b"),
    (AGAINST, r"^.{120}"),
]

# Compiling them all takes longer than the rest of a tick's reading of prompts, so each waits for its turn.
_compiled = cache(re.compile)


def points(sentence: str) -> int:
    """Score a lower-case sentence as a lasting rule: points for its form, plus those of its cues.

    It is 0 if the sentence has none of the forms. From `RULE_THRESHOLD` on, it counts as a rule.
    """
    mood = next((points for points, pattern in _SENTENCE_FORMS if _compiled(pattern).search(sentence)), None)
    if mood is None:
        return 0
    return mood + sum(points for points, pattern in _CUES if _compiled(pattern).search(sentence))
