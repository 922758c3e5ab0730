"""The forms of irregular English verbs, which a stemmer does not join."""

from brain._text.tokens import words

_VERBS = """
    become became, begin began begun, break broke broken, bring brought, build built, buy bought,
    catch caught, choose chose chosen, come came, draw drew drawn, drive drove driven, eat ate eaten,
    fall fell fallen, feel felt, find found, fly flew flown, forget forgot forgotten, freeze froze frozen,
    get got gotten, give gave given, go went gone, grow grew grown, hang hung, hear heard, hide hid hidden,
    hold held, keep kept, know knew known, lead led, leave left, lose lost, make made, mean meant, meet met,
    pay paid, ride rode ridden, run ran, say said, see saw seen, sell sold, send sent, sing sang sung,
    sit sat, sleep slept, speak spoke spoken, spend spent, take took taken, teach taught, tell told,
    think thought, throw threw thrown, wear wore worn, write wrote written
"""
_FORMS = {form: group for group in map(words, _VERBS.split(",")) for form in group}
_PAST = {form for group in _VERBS.split(",") for form in group.split()[1:]}


def forms(stem: str) -> list[str]:
    """Every form of an irregular verb's stem, or else the stem alone."""
    return _FORMS.get(stem, [stem])


def is_past(word: str) -> bool:
    """Whether a lower-case word looks like a past tense or a past participle."""
    return word in _PAST or word == "agreed" or (len(word) > 3 and word.endswith("ed") and word[-3] != "e")
