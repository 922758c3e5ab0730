"""The pathways' part of a tick and of the briefing: instincts, scars, and what is proven."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path

from brain._core.brain import OpenBrain
from brain._core.plugin import Line, Plugin, Section, Stage, Step
from brain._features.pathways import instincts, rules
from brain._features.pathways.changes import prune, review
from brain._features.pathways.instincts import inbox
from brain._features.pathways.model import PATHWAYS, Pathway, PathwaySettings, named
from brain._senses import files
from brain._senses.secrets.mask import mask
from brain._senses.text import one_line, quote


def brief(brain: OpenBrain) -> Iterator[Line]:
    """The briefing's lines for instincts, scars and proven pathways."""
    settings, now = brain.settings(PathwaySettings), brain.now()
    yield from instincts.brief(brain)
    for pathway in brain.store.items(PATHWAYS):
        if pathway.lesson:
            continue  # The lesson's own line says it better.
        if _is_scar(pathway, settings, now):
            yield _scar(pathway, settings, f"{pathway.weight:.2f}")
        elif pathway.weight >= settings.proven_at and pathway.kind != "instinct":
            note = _note(pathway.success_note or pathway.good_note)
            text = f"{named(pathway.id)} ({pathway.weight:.2f}){_script(pathway, brain.root)}{note}"
            yield Line(Section.PROVEN, text, "pathway", pathway.id, pathway.weight)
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
    # brainmd keeps one note, which is surely of a failure only if nothing ever worked.
    note = pathway.failure_note or (None if pathway.successes else pathway.notes)
    text = f"{named(pathway.id)} ({label}) failed {size - worked:.0f} of its last {size}{_note(note)}"
    return Line(Section.SCARS, text, "scar", pathway.id, size - worked - pathway.weight)


def _note(note: str | None) -> str:
    return f": {quote(note, 200)}" if note else ""


PLUGIN = Plugin(
    settings=(PathwaySettings,),
    collections=(PATHWAYS,),
    steps=(Step("review", Stage.REVIEW, review),),
    brief=brief,
    inbox=inbox,
    prune=prune,
)
