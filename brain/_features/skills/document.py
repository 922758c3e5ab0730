"""A skill as a file in the Agent Skills format."""

import json
from itertools import count
from pathlib import Path

from msgspec.structs import replace

from brain._core.brain import OpenBrain
from brain._features.pathways.sentences import is_safe
from brain._features.skills.model import SKILLS, Skill
from brain._senses import files
from brain._senses.errors import InputError
from brain._senses.secrets.mask import mask
from brain._senses.shell.safety import objection
from brain._senses.text import one_line

VALUE = "<value>"

_LONGEST_DESCRIPTION = 1_024


def objection_to(skill: Skill) -> str:
    """Why a skill must not be taught, or "" if it may be."""
    if skill.kind == "pathways":
        return "" if all(is_safe(step.replace("-", " ")) for step in skill.steps) else "evades a check"
    return next(filter(None, (objection(step.replace(VALUE, "value")) for step in skill.steps)), "")


def approve(brain: OpenBrain, skill: Skill, description: str) -> None:
    """Approve a skill and write its file, under a name that nothing in `skills/` has."""
    if reason := objection_to(skill):
        raise InputError(f"That skill cannot be approved: one of its steps {reason}.")
    if not (description := one_line(mask(description), _LONGEST_DESCRIPTION)):
        raise InputError("A skill needs a description: what it does, and when to use it.")
    taken = {path.stem.lower() for path in brain.root.glob("skills/*")}
    names = (skill.name if n == 1 else f"{skill.name[:59].rstrip('-')}-{n}" for n in count(1))
    skill = replace(skill, name=next(name for name in names if name not in taken), description=description)
    if files.leads_outside(path := brain.root / skill.path, brain.root):
        raise InputError(f"{path} is behind a link that leads out of the brain. Remove the link.")
    with brain.transaction() as tx:
        fields = {"state": "approved", "name": skill.name, "description": description}
        tx.change(SKILLS, skill.id, "approve", f"written to {skill.path}", set=fields)
        tx.before_log.append(lambda: _create(path, _text(skill)))


def _text(skill: Skill) -> str:
    header = [f'name: "{skill.name}"', f"description: {json.dumps(skill.description, ensure_ascii=False)}"]
    how = "Run these commands" if skill.kind == "commands" else "Do what these pathways stand for"
    place = f", from `{one_line(skill.folder, 300).replace('`', '')}`" if skill.folder else ""
    lines = [
        "---",
        *header,
        "---",
        "",
        f"# {skill.name}",
        "",
        f"{how} in order{place}. Stop if one fails.",
        "",
    ]
    lines += [f"    {step}" for step in skill.steps]
    if any(VALUE in step for step in skill.steps):
        lines += ["", f"Each `{VALUE}` differs from one time to the next."]
    if skill.kind == "pathways":
        lines += ["", "`brain status ID` shows how each was last done."]
    return "\n".join(lines) + "\n"


def _create(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("x", encoding="utf-8", newline="\n") as file:
        file.write(text)
