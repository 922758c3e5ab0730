"""Irregular verbs, which a stemmer cannot join: "when did she buy it" is answered by "I bought it"."""

from brain._likeness.tokens import words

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


def forms(stem: str) -> list[str]:
    return _FORMS.get(stem, [stem])
