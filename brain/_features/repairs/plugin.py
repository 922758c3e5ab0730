"""Cures in the inbox, and what was prevented in the status."""

from collections.abc import Iterator
from functools import partial

from brain._core.brain import OpenBrain, workplace
from brain._core.plugin import Decision, Gauge, Plugin
from brain._senses import consent, hosts
from brain._senses.errors import BrainError
from brain._senses.text import count
from brain._store.approval import speaks_for_user


def inbox(brain: OpenBrain) -> Iterator[Decision]:
    """Proposals of the cures that change which program runs, or set a variable."""
    if not any(hosts.hook_type(host).setup_variable for host in _consenting_hosts(brain)):
        return
    from brain._features.repairs.model import selections, subject

    waiting = [
        each for each in selections(str(brain.root), str(workplace(brain.root))) if not each.is_allowed
    ]
    for id, cure in {subject(each.cure): each.cure for each in waiting}.items():
        decide = partial(_decide, id=id, project=waiting[0].project)
        lessons = [each.text for each in waiting if each.cure.name == cure.name]
        yield Decision(
            id=id,
            kind="cure",
            title=f"Set up the agent's shell in this project so that {cure.effect}?",
            evidence=(*lessons[:3], cure.caution, f"Before each command: {cure.text}"),
            approve=partial(decide, allowed=True),
            reject=partial(decide, allowed=False),
        )


def status(brain: OpenBrain) -> Iterator[Gauge]:
    from brain._senses.hook.prevention import calls_prevented, turned_off

    prevented = calls_prevented(str(brain.root))
    if (consenting := _consenting_hosts(brain)) or prevented:
        state = f"on for {', '.join(consenting)}" if consenting else "off"
        text = f"{count(prevented, 'failure')} prevented; {state}"
        if off := turned_off(str(brain.root)):
            text += f"; {' and '.join(off)} repairs did not help and are off until `brain install --repair`"
        yield Gauge("repairs", text, {"prevented": prevented, "hosts": consenting, "turned_off": off})


def _consenting_hosts(brain: OpenBrain) -> list[str]:
    return [host for host in hosts.NAMES if consent.answer(host, str(brain.root))]


def _decide(brain: OpenBrain, id: str, project: str, allowed: bool) -> None:
    if not speaks_for_user(brain.store.actor):
        raise BrainError("Only the user can decide on a cure.")
    if not brain.dry:
        consent.record(id, project, allowed)


PLUGIN = Plugin(inbox=inbox, status=status)
