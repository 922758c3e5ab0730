"""The skills' part of a tick, the inbox and the briefing."""

from collections.abc import Iterator
from functools import partial

from brain._core.brain import OpenBrain
from brain._core.plugin import Decision, Line, Plugin, Section, Stage, Step
from brain._features.skills.model import SKILLS, Skill
from brain._senses import files
from brain._senses.events import digest
from brain._senses.secrets.mask import mask
from brain._senses.text import one_line, quote


def _propose_if_due(brain: OpenBrain) -> None:
    """Search at most once an hour, and only if something has happened."""
    hour, reached = f"{brain.now():%FT%H}", f"{brain.activity.end()} {brain.store.index().last_seq()}"
    last = brain.local.read("skills", dict[str, str])
    if last.get("hour") != hour and last.get("reached", "0 0") != reached:
        from brain._features.skills.sequences import propose

        propose(brain)
        brain.local.write("skills", {"hour": hour, "reached": reached})


def _inbox(brain: OpenBrain) -> Iterator[Decision]:
    for skill in brain.store.items(SKILLS):
        if skill.state == "proposed":
            heads = (one_line(" ".join(step.split()[:2]), 60) for step in skill.steps)
            title = f"The routine {', then '.join(f'`{head}`' for head in heads)}. Use it for any of these."
            yield Decision(
                id=digest(skill.id, skill.name, skill.steps, skill.folder),  # Approval covers what was shown.
                kind="skill",
                title=title,
                evidence=(
                    *(f"{number}. {step}" for number, step in enumerate(skill.steps, 1)),
                    f"This worked in {skill.times} sessions{skill.folder and f', from {skill.folder}'}.",
                    f"Approval writes {skill.path}. Edit to say in your own words when to use it.",
                ),
                approve=partial(_approve, description=title, skill=skill),
                edit=partial(_approve, skill=skill),
                reject=partial(_reject, skill=skill),
            )


def _approve(brain: OpenBrain, description: str, *, skill: Skill) -> None:
    from brain._features.skills import document

    document.approve(brain, skill, description)


def _reject(brain: OpenBrain, *, skill: Skill) -> None:
    with brain.transaction() as tx:
        tx.change(SKILLS, skill.id, "reject", skill.name, set={"state": "rejected"})


def _brief(brain: OpenBrain) -> Iterator[Line]:
    for skill in brain.store.items(SKILLS):
        path = brain.root / skill.path
        if skill.state == "approved" and path.is_file() and not files.leads_outside(path, brain.root):
            text = f"Skill {quote(skill.description, 240)} Follow {one_line(mask(str(path)), 500)}"
            yield Line(Section.PROVEN, text, "skill", skill.id, 1)


PLUGIN = Plugin(
    collections=(SKILLS,), steps=(Step("skills", Stage.REFLECT, _propose_if_due),), inbox=_inbox, brief=_brief
)
