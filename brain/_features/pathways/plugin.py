"""The pathways' part of a tick and of the briefing: instincts, scars, and what is proven."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from heapq import nlargest
from pathlib import Path

from brain._core.brain import OpenBrain
from brain._core.plugin import Gauge, Line, Plugin, Section, Stage, Step
from brain._features.pathways import instincts, jobs, links, rules, sentences
from brain._features.pathways.changes import prune, review
from brain._features.pathways.instincts import inbox
from brain._features.pathways.model import BOARD_TASKS, LINKS, PATHWAYS, Pathway, PathwaySettings, named
from brain._senses import files
from brain._senses.secrets.mask import mask
from brain._senses.text import one_line

_BRIEFED_LINKS = 3


def brief(brain: OpenBrain) -> Iterator[Line]:
    """The briefing's lines for instincts, scars, links and proven pathways."""
    settings, now = brain.settings(PathwaySettings), brain.now()
    yield from instincts.brief(brain)
    for pathway in brain.store.items(PATHWAYS):
        if pathway.lesson or pathway.id == BOARD_TASKS:
            continue  # The lesson's own line says it better, and so does a task's root cause.
        if jobs.is_overdue(pathway, settings, now):
            yield Line(Section.SCARS, sentences.overdue(pathway), "scar", pathway.id, settings.window)
        elif _is_scar(pathway, settings, now) or jobs.is_failing(pathway, settings, now):
            if not jobs.has_recovered(pathway, settings):
                yield _scar(pathway, settings, f"{pathway.weight:.2f}")
        elif _is_proven(pathway, settings, now):
            text = sentences.proven(pathway, settings, _script(pathway, brain.root))
            yield Line(Section.PROVEN, text, "pathway", pathway.id, pathway.weight)
    advising = (link for link in brain.store.items(LINKS) if link.kind != "work")
    for link in nlargest(_BRIEFED_LINKS, advising, key=lambda link: links.weight(link, settings, now)):
        section = Section.PROVEN if link.kind == "helps" else Section.SCARS
        yield Line(section, link.text, "link", link.id, links.weight(link, settings, now))
    since = now - timedelta(days=settings.pruned_scar_days)
    for pathway in brain.store.items(PATHWAYS, finished=True, since=since):
        if (
            pathway.pruned_at
            and rules.with_timezone(pathway.pruned_at, now) > since
            and _failing(pathway, settings)
        ):
            yield _scar(pathway, settings, "pruned")


def _script(pathway: Pathway, root: Path) -> str:
    """For `skill:NAME`, a clause that says where `skills/NAME` is, with any suffix."""
    if pathway.kind != "skill":
        return ""
    name = pathway.id.removeprefix("skill:")
    found = sorted(path for path in root.glob("skills/*") if name in (path.name, path.stem))
    found = [path for path in found if not files.leads_outside(path, root)]
    return f", at {one_line(mask(str(found[0])), 500)}" if found else ""


def _is_scar(pathway: Pathway, settings: PathwaySettings, now: datetime) -> bool:
    """Whether a pathway is briefed as a scar: it failed lately, or is weak and has failed.

    Every scar fades with time, or a pathway that rests on a low floor would be one for ever.
    """
    is_weak = pathway.failures > 0 and pathway.weight < settings.weak_below
    if pathway.last_failed is None:
        # Adopted: its failures have no date, and decay alone may have made it weak.
        return is_weak and _failing(pathway, settings)
    days = max(settings.failed_lately_days, settings.pruned_scar_days if is_weak else 0)
    return now - rules.with_timezone(pathway.last_failed, now) < timedelta(days=days)


def _failing(pathway: Pathway, settings: PathwaySettings) -> bool:
    rate = rules.success_rate(pathway, settings)
    return rate is not None and rate < settings.weaken_below


def _scar(pathway: Pathway, settings: PathwaySettings, label: str) -> Line:
    worked, size = rules.recent_outcomes(pathway, settings)
    streak = jobs.streak(pathway) if pathway.runs else 0
    rank = size - worked + streak - pathway.weight
    return Line(Section.SCARS, sentences.scar(pathway, settings, label), "scar", pathway.id, rank)


def _is_proven(pathway: Pathway, settings: PathwaySettings, now: datetime) -> bool:
    is_sound = jobs.streak(pathway) < settings.streak and jobs.late_by(pathway, now) is None
    return pathway.weight >= settings.proven_at and pathway.kind != "instinct" and is_sound


def status(brain: OpenBrain) -> Iterator[Gauge]:
    """A gauge for the jobs that are overdue or failing."""
    settings, now, pathways = brain.settings(PathwaySettings), brain.now(), brain.store.items(PATHWAYS)
    troubled = {
        "overdue": [each.id for each in pathways if jobs.is_overdue(each, settings, now)],
        "failing": [each.id for each in pathways if jobs.is_failing(each, settings, now)],
    }
    if said := [f"{named(id)} is {trouble}" for trouble, ids in troubled.items() for id in ids]:
        yield Gauge("jobs", ", ".join(said), troubled)


PLUGIN = Plugin(
    settings=(PathwaySettings,),
    collections=(PATHWAYS, LINKS),
    steps=(Step("review", Stage.REVIEW, review, urgent=True), Step("links", Stage.REVIEW, links.rewire)),
    brief=brief,
    inbox=inbox,
    status=status,
    prune=prune,
)
