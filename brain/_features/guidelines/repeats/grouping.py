"""Groups the sayings that state one rule, and ranks the groups.

A rule is a pair of terms, such as "add" and "test", that orders in several sessions share while the words
around them change. The best pair takes its sayings, and the other pairs are scored again on what is left.
"""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise

from msgspec import Struct
from msgspec.structs import replace

from brain._features.guidelines.repeats.model import Ledger, Saying
from brain._features.guidelines.repeats.sayings import hashed, is_at_hand, pointed_at
from brain._features.guidelines.repeats.terms import (
    DELIVERY,
    GO_AHEAD,
    LIGHT,
    PRACTICE,
    SAME_RULE,
    USE,
    agree,
    forbids,
    mass,
    own_object,
    run_different_tasks,
    same_rule,
    task_run,
    terms,
)

ENOUGH = 2.0  # What a group must beat to be worth the user's time: a plain order in two sessions.
OUTRIGHT = 5.0  # The least score of a rule that was stated outright.
PRACTICE_BONUS = 2.0  # For sayings about how work is done, such as testing or reviewing.
MANNER_BONUS = 1.5  # For sayings about what to do it with, or what not to do.
REMARK = 0.5  # What a pair loses by each use outside an order, as the product's own nouns often are.
SAME_DAY = 0.5  # What a further session on one day counts.
UNREAD = 0.75  # What a saying counts if we cannot tell that it is an order.
FEWEST_DAYS = 3  # For a rule that is known by one term.
SHORT = 4  # The most terms of an order in such a rule.
MOST_GROUPS = 150  # Far more than are ever proposed, since most are folded together or were decided.
HEAD = 3  # A pair starts among the first terms of a clause; the task comes after.
REACH = 3  # How many terms apart the two of a pair may stand.

Key = tuple[str, ...]
Mentions = dict[str, set[int]]


class Group(Struct, frozen=True, dict=True):
    """The sayings of one rule, and the terms by which they were found."""

    score: float
    key: Key
    sayings: tuple[Saying, ...]
    companions: tuple[Saying, ...] = ()  # Orders that are only ever given in one breath with these.

    @cached_property
    def prompts(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(saying.prompt for saying in self.sayings))

    @cached_property
    def sessions(self) -> int:
        return len({saying.session for saying in self.sayings})

    @cached_property
    def steps(self) -> set[tuple[str, int]]:
        return {(saying.prompt, saying.step) for saying in self.sayings}

    @cached_property
    def rule(self) -> Saying | None:
        """Its latest saying that states the rule outright."""
        return next((saying for saying in reversed(self.sayings) if saying.mood == "rule"), None)

    @cached_property
    def forbids(self) -> bool:
        return forbids(self.sayings[0].text)

    @cached_property
    def core(self) -> frozenset[str]:
        """The terms that are said in more than half of its sessions."""
        said = {(term, saying.session) for saying in self.sayings for term in terms(saying.text)}
        sessions = self.sessions
        return frozenset(term for term, n in Counter(term for term, _ in said).items() if 2 * n > sessions)


def groups(ledger: Ledger) -> list[Group]:
    """The groups that score enough, best first. No saying is in two."""
    mentions = _mentions(ledger)
    holding: defaultdict[tuple[Key, bool], list[Saying]] = defaultdict(list)
    for saying in ledger.sayings:
        is_ban, task = forbids(saying.text), task_run(saying.text)
        for key in _keys(saying):
            if not task or task in key:  # "Run cargo fmt" and "run cargo clippy" share only their tool.
                holding[key, is_ban].append(saying)
    scored = (_scored(key, said, mentions) for (key, _), said in holding.items() if _recur(said))
    queue = [(-group.score, group.key, n, group) for n, group in enumerate(scored) if group.score > ENOUGH]
    heapq.heapify(queue)
    found: list[Group] = []
    taken: set[Saying] = set()
    while queue and len(found) < MOST_GROUPS:
        *_, n, group = heapq.heappop(queue)
        left = [saying for saying in group.sayings if saying not in taken]
        if len(left) == len(group.sayings):
            found.append(group)
            taken.update(left)
        elif _recur(left) and (rest := _scored(group.key, left, mentions)).score > ENOUGH:
            heapq.heappush(queue, (-rest.score, rest.key, n, rest))
    found += _by_subject([saying for saying in ledger.sayings if saying not in taken], mentions)
    return _with_outright_rules(_joined(found), ledger.sayings)


def _by_subject(sayings: Iterable[Saying], mentions: Mentions) -> Iterator[Group]:
    """Groups for rules whose words differ each time but for one, as "emoji" or "browser".

    That word must come in short orders on several days, and seldom in any other talk.
    """
    holding: defaultdict[tuple[str, bool], list[Saying]] = defaultdict(list)
    for saying in sayings:
        said = terms(saying.text)
        if saying.mood != "unknown" and len(said) <= SHORT and not is_at_hand(saying.text):
            for term in {*said} - LIGHT - GO_AHEAD:
                holding[term, forbids(saying.text)].append(saying)
    taken: set[Saying] = set()
    for (term, _), held in sorted(holding.items(), key=lambda each: (-len(each[1]), each[0])):
        left = tuple(saying for saying in held if saying not in taken)
        days = len({saying.ts.date() for saying in left})
        if days >= FEWEST_DAYS and _recur(left) and 3 * len(mentions.get(hashed(term), ())) < days:
            taken.update(left)
            yield Group(ENOUGH, (term,), left)


def _with_outright_rules(found: Sequence[Group], sayings: Iterable[Saying]) -> list[Group]:
    """Give a group to every outright rule that none words, since such a rule needs saying only once."""
    worded = ((saying, rule) for group in found if (rule := group.rule) for saying in group.sayings)
    spoken = {saying for saying, rule in worded if agree(saying.text, rule.text)}
    alone: list[list[Saying]] = []
    for rule in sayings:
        if rule.mood == "rule" and rule not in spoken and terms(rule.text):
            if same := next((rules for rules in alone if agree(rule.text, rules[0].text)), None):
                same.append(rule)
            else:
                alone.append([rule])
    moved = {rule for rules in alone for rule in rules}
    kept = [replace(group, sayings=tuple(s for s in group.sayings if s not in moved)) for group in found]
    kept += [Group(OUTRIGHT, tuple(sorted(terms(rules[0].text))), tuple(rules)) for rules in alone]
    return sorted(kept, key=lambda group: (-max(group.score, OUTRIGHT if group.rule else 0), -group.sessions))


def _joined(found: Sequence[Group]) -> list[Group]:
    """Fold each group that only restates a better one, or only comes with it, into that one."""
    kept: list[Group] = []
    for group in found:
        for n, better in enumerate(kept):
            if _accompanies(group, better):
                kept[n] = replace(better, companions=better.companions + group.sayings)
                break
            if _restates(group, better):
                kept[n] = replace(better, sayings=tuple(sorted(better.sayings + group.sayings)))
                break
        else:
            kept.append(group)
    return [group for group in kept if len(group.key) > 1 or group.key[0] in DELIVERY or group.sessions > 2]


def _restates(group: Group, other: Group) -> bool:
    is_alike = group.forbids == other.forbids and same_rule(group.core, other.core)
    return is_alike and not run_different_tasks(*([s.text for s in each.sayings] for each in (group, other)))


def _accompanies(group: Group, other: Group) -> bool:
    return len(group.steps & other.steps) >= 0.8 * len(group.steps)


def _keys(saying: Saying) -> Iterator[Key]:
    said = terms(saying.text)
    if saying.mood == "unknown":  # Its verb may be anywhere. Most of it must recur, so neighbours will do.
        yield from ((min(pair), max(pair)) for pair in pairwise(said) if {*pair} - LIGHT - GO_AHEAD)
        return
    acted_on = own_object(saying.text)
    if len(said) == 1:
        yield said
    elif said and said[0] in LIGHT:
        yield from ((term,) for term in acted_on if term in DELIVERY and term != "pr")
    for at, one in enumerate(said):
        if at >= HEAD and one != USE:
            continue
        for other in said[at + 1 : at + 1 + REACH]:
            is_apart = one in LIGHT and one != USE and other not in acted_on
            if {one, other} - LIGHT - GO_AHEAD and not is_apart:
                yield (min(one, other), max(one, other))


def _recur(sayings: Sequence[Saying]) -> bool:
    """Whether they are of several sessions. Two on one day are often one message, sent again."""
    sessions = len({saying.session for saying in sayings})
    return sessions > 2 or (sessions == 2 and sayings[0].ts.date() != sayings[-1].ts.date())


def _added_up(sessions: Iterable[tuple[float, int]]) -> float:
    """The sum of the sessions' weights. One task can fill a day, so all but a day's best count less."""
    total, days = 0.0, set()
    for weight, day in sorted(sessions, reverse=True):
        total += weight * (SAME_DAY if day in days else 1)
        days.add(day)
    return total


def _mentions(ledger: Ledger) -> Mentions:
    """For each term, the remarks that have it."""
    mentions: defaultdict[str, set[int]] = defaultdict(set)
    for n, (_, said) in enumerate(ledger.remarks):
        for term in said.split():
            mentions[term].add(n)
    return mentions


def _scored(key: Key, sayings: Sequence[Saying], mentions: Mentions) -> Group:
    """Each session counts once, by its weightiest saying and by how much of that saying the others share."""
    group = Group(0, key, tuple(sayings))
    core = group.core
    if 2 * sum(not core.isdisjoint(pointed_at(saying.text)) for saying in sayings) > len(sayings):
        return group  # A task that recurs, each time with another thing at hand.
    best: dict[str, tuple[float, int]] = {}
    for saying in sayings:
        worth = saying.weight * _fit(saying, key, core) * _bonus(saying, core)
        best[saying.session] = max(best.get(saying.session, (0, 0)), (worth, saying.ts.toordinal()))
    # Testing and reviewing are talked of everywhere, so that only the whole pair counts against them.
    named = key if PRACTICE.intersection(key) else {*key} - LIGHT or key
    remarks = len(set.intersection(*(mentions.get(hashed(term), set()) for term in named)))
    ordered = len(sayings) / (len(sayings) + REMARK * remarks)
    return replace(group, score=round(_added_up(best.values()) * ordered, 6))


def _fit(saying: Saying, key: Key, core: frozenset[str]) -> float:
    """How much of a saying its group shares. Of "do X with Y", only "with Y" need be shared."""
    said = terms(saying.text)
    if USE in key and said.index(USE) < max(map(said.index, key)):
        said = said[said.index(USE) :][: 1 + REACH]
    shared = mass(core.intersection(said)) / mass(said)
    if saying.mood == "unknown":  # The shared pair may be two function words, so most must recur.
        return UNREAD if shared >= (0.5 if core & PRACTICE - GO_AHEAD else SAME_RULE) else 0
    return shared


def _bonus(saying: Saying, core: frozenset[str]) -> float:
    """More if what is shared is about how work is done, unless only by a go-ahead or a task at hand."""
    practice = PRACTICE.intersection(core, terms(saying.text)) - GO_AHEAD.intersection(terms(saying.text)[:1])
    if practice and not is_at_hand(saying.text):
        return PRACTICE_BONUS
    return MANNER_BONUS if USE in core or forbids(saying.text) else 1
