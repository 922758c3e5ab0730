"""A pathway as one sentence that says what to do or avoid.

An id may name a good habit or a bad one, so a sentence points at what the notes say happened.
"""

from brain._features.pathways import jobs, rules
from brain._features.pathways.model import Pathway, PathwaySettings, named
from brain._senses.text import quote


def proven(pathway: Pathway, settings: PathwaySettings, place: str) -> str:
    """`place` is a clause that says where its script is."""
    worked, size = rules.recent_outcomes(pathway, settings)
    name = f"{named(pathway.id)} ({pathway.weight:.2f}){place}"
    record = f": it worked {worked:.0f} of its last {size} times" if size else ""
    if pathway.runs:
        schedule = jobs.schedule(pathway)
        return f"Rely on the job {name}{schedule and f', which runs {schedule}'}{record}."
    note = pathway.success_note or pathway.good_note
    return f"Keep to {name}{f', as in {quote(note, 200)}' if note and is_safe(note) else ''}{record}."


def scar(pathway: Pathway, settings: PathwaySettings, label: str) -> str:
    worked, size = rules.recent_outcomes(pathway, settings)
    # brainmd keeps one note, which is surely of a failure only if nothing ever worked.
    note = pathway.failure_note or (None if pathway.successes else pathway.notes)
    name, said = f"{named(pathway.id)} ({label})", f": {quote(note, 200)}" if note else "."
    record = f"failed {size - worked:.0f} of its last {size}"
    if not pathway.runs:
        return f"Take care with {name}, which {record}{'. Avoid a repeat of' if note else ''}{said}"
    if (streak := jobs.streak(pathway)) >= settings.streak:
        return f"Fix the job {name} before relying on it. It has failed its last {streak} runs{said}"
    return (
        f"Check the result of the job {name}. It {record}{'' if streak else ', though not the latest'}{said}"
    )


def overdue(job: Pathway) -> str:
    return (
        f"Check that the job {named(job.id)} is still scheduled. It is overdue: "
        f"it used to run {jobs.schedule(job)}, and last ran on {job.last_fired or job.runs[-1]:%Y-%m-%d}."
    )


def is_safe(note: str) -> bool:
    """Whether a note may be held up as something to do again."""
    from brain._senses.shell.safety import is_safe_advice

    return is_safe_advice(note)
