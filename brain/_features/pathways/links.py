"""Links: pathways that work or fail in the same task or session more often than chance allows."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from itertools import combinations
from math import comb

from msgspec import Struct
from msgspec.structs import asdict

from brain._core.brain import OpenBrain
from brain._core.clock_jumps import may_age
from brain._features.pathways.model import BY_JOB, LINKS, PATHWAYS, Link, LinkKind, PathwaySettings, named
from brain._senses.events import digest

PAUSE = timedelta(minutes=15)  # A longer one ends a session.
_LONGEST_SESSION = timedelta(hours=2)
_LOOK_BACK, _MOST_MUTATIONS = timedelta(days=90), 4_000
_LEAST_TOGETHER = 4
_MOST_LINKS = 20
_FADED = 0.2


class Outcome(Struct, frozen=True):
    id: str
    at: datetime
    pathway: str
    ok: bool
    note: str = ""
    task: str = ""
    by_job: bool = False
    seq: int = 0


Session = dict[str, Outcome]  # Each pathway's last outcome in one task or session, in their order.


def outcomes(brain: OpenBrain, after: int = 0) -> list[Outcome]:
    """The latest outcomes that a person, an agent or a job reported, from a place in the log on."""
    after = max(after, brain.store.index().last_seq() - _MOST_MUTATIONS)
    logged = brain.store.mutations(after=after, since=brain.now() - _LOOK_BACK, type="outcome")
    return [
        Outcome(
            id=m.id,
            at=m.timestamp,
            pathway=m.target,
            ok="successes" in (m.add or {}),
            note=(m.set or {}).get("notes", ""),
            task=(m.set or {}).get("task", ""),
            by_job=m.actor == BY_JOB or m.target.startswith("reflex:"),
            seq=m.seq,
        )
        for m in logged
        if m.collection == PATHWAYS.name and m.once is None
    ]


def sessions(found: Iterable[Outcome]) -> list[Session]:
    """Outcomes grouped by their task, and else by the pauses between them."""
    groups: list[Session] = []
    run: list[Outcome] = []
    for each in sorted(found, key=lambda each: each.at):
        goes_on = bool(run) and each.task == run[0].task and each.at - run[0].at <= _LONGEST_SESSION
        if not (goes_on and (each.task or each.at - run[-1].at <= PAUSE)):
            groups.append({})
            run = []
        run.append(each)
        groups[-1].pop(each.pathway, None)
        groups[-1][each.pathway] = each
    return groups


def chance_of_overlap(one: set[int], other: set[int], among: int) -> float:
    """The chance that two sets of these sizes, drawn from `among`, share as many (Fisher's exact test)."""
    shared = range(len(one & other), min(len(one), len(other)) + 1)
    ways = sum(comb(len(one), n) * comb(among - len(one), len(other) - n) for n in shared)
    return ways / comb(among, len(other))


def find(history: Sequence[Session], chance: float, known: Collection[str] = ()) -> list[Link]:
    """The links that are too unlikely to be the best of all the comparisons made, one for each pair.

    A `known` link was picked before this evidence, so it needs no allowance for the other comparisons.
    """
    tested = list(_candidates(history))
    tried = sum(could_show < chance for _, could_show, _ in tested)
    passed = [
        (odds, link) for odds, _, link in tested if odds * (1 if link.id in known else tried or 1) < chance
    ]
    best: dict[frozenset[str], Link] = {}
    for _, link in sorted(passed, key=lambda each: (each[1].kind != "helps", each[0])):
        best.setdefault(frozenset(link.pathways), link)
    return list(best.values())[:_MOST_LINKS]


def _candidates(history: Sequence[Session]) -> Iterator[tuple[float, float, Link]]:
    """Each comparison: its chance, the lowest chance that its totals allow, and its link."""
    worked, failed = defaultdict[str, set[int]](set), defaultdict[str, set[int]](set)
    for number, session in enumerate(history):
        for each in session.values():
            (worked if each.ok else failed)[each.pathway].add(number)
    jobs = {each.pathway for session in history for each in session.values() if each.by_job}
    common = sorted(
        id for id in {*worked, *failed} if max(len(worked[id]), len(failed[id])) >= _LEAST_TOGETHER
    )

    def compared(
        kind: LinkKind, pair: tuple[str, str], one: set[int], other: set[int], among: int
    ) -> Iterator[tuple[float, float, Link]]:
        if min(len(one), len(other)) < _LEAST_TOGETHER:
            return
        both, few, many = one & other, *sorted((len(one), len(other)))
        is_often = len(both) >= max(_LEAST_TOGETHER, len(one | other) / 2)
        yield (
            chance_of_overlap(one, other, among) if is_often else 1,
            comb(many, few) / comb(among, few),
            Link(
                id=digest("link", kind, pair),
                kind=kind,
                pathways=pair,
                text=_sentence(kind, pair, len(both), len(one), len(other), among),
                strength=round(len(both) / len(one | other), 2),
                seen=history[max(both or one)][pair[0]].at,
            ),
        )

    for a, b in combinations(common, 2):
        # Where each predicts the other, the one that came first is taken to help.
        order = [[*history[n]].index(a) < [*history[n]].index(b) for n in worked[a] & worked[b]]
        for one, helper in ((b, a), (a, b)) if 2 * sum(order) >= len(order) else ((a, b), (b, a)):
            tries = worked[one] | failed[one]
            if failed[one] and one not in jobs:
                yield from compared("helps", (one, helper), worked[one], worked[helper] & tries, len(tries))
        yield from compared("fail", (a, b), failed[a], failed[b], len(history))
        if jobs.isdisjoint((a, b)):  # Jobs meet by their schedules alone.
            yield from compared("work", (a, b), worked[a], worked[b], len(history))


def _sentence(kind: LinkKind, pair: tuple[str, str], both: int, ones: int, others: int, among: int) -> str:
    one, other = map(named, pair)
    if kind == "helps":
        return (
            f"When you do {one}, see to {other} too: it worked {both} of {others} times with that, "
            f"and {ones - both} of {among - others} without."
        )
    record = f"{kind}ed together in {both} of the {ones + others - both} sessions in which either did"
    if kind == "fail":
        return f"When {one} fails, check {other} too: they {record}."
    return f"{one} and {other} {record}."


def weight(link: Link, settings: PathwaySettings, now: datetime) -> float:
    """A link's strength, halved for each half-life since its pathways last met."""
    idle = max((now - link.seen).days, 0)
    return float(round(link.strength * 0.5 ** (idle / settings.link_half_life_days), 2))


def of(brain: OpenBrain, id: str) -> list[str]:
    """A line for each link of a pathway."""
    settings, now = brain.settings(PathwaySettings), brain.now()
    mine = (link for link in brain.store.items(LINKS) if id in link.pathways)
    return [f"{link.text} ({weight(link, settings, now):.2f})" for link in mine]


def rewire(brain: OpenBrain) -> None:
    """Log the links that new outcomes show, and fade those that they refute or that have decayed."""
    settings, now, seq = brain.settings(PathwaySettings), brain.now(), brain.store.index().last_seq()
    known, read = {link.id: link for link in brain.store.items(LINKS)}, brain.local.read("links", int)
    has_news = seq != read and outcomes(brain, after=read if read < seq else 0)
    links = find(sessions(outcomes(brain)), settings.link_chance, known) if has_news else known.values()
    live = {link.id: link for link in links if weight(link, settings, now) >= _FADED}
    changed = [link for link in live.values() if link != known.get(link.id)]
    gone = [id for id in known if id not in live and may_age(brain)]
    if changed or gone:
        with brain.transaction() as tx:
            for link in changed:
                if tx.create(LINKS, link, "link", link.text).state != "dismissed":
                    fields = {name: value for name, value in asdict(link).items() if name != "id"}
                    tx.change(LINKS, link.id, "recount", link.text, set=fields, guard=["state"])
            for id in gone:
                tx.change(LINKS, id, "fade", "no longer seen", set={"state": "faded"}, guard=["state"])
    if seq != read:
        brain.local.write("links", seq)
