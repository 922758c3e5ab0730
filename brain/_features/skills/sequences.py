"""Finding the sequences of steps that keep working, and proposing them as skills."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from msgspec import Struct

from brain._core.brain import OpenBrain
from brain._features.lessons.refusals import ways_round
from brain._features.pathways import links
from brain._features.pathways.model import named
from brain._features.recipes.jobs import named_job
from brain._features.skills import document
from brain._features.skills.model import SKILLS, Skill
from brain._senses.events import digest
from brain._senses.secrets.mask import MASK
from brain._senses.shell.programs import READERS
from brain._senses.shell.safety import objection
from brain._store.event import Event

_LENGTHS = range(3, 9)
_LEAST_TIMES = 3
_USUALLY = 2 / 3  # Of all the times that its first step was taken, those in which the rest followed.
_MOST_WAITING = 3
_MOST_EVENTS = 3_000
_LONGEST_COMMAND = 200
_WORD = re.compile(r"""(?:"[^"]*"|'[^']*'|\S)+""")
_LOOKING = READERS - {"cd", "export", "set"}
_COMMON_KNOWLEDGE = {"git", "gh", *READERS}  # To edit and commit takes no skill.


class Action(Struct, frozen=True):
    """One step as it was taken. Those with one key are the same step."""

    key: tuple[object, ...]
    words: tuple[str, ...]
    ok: bool
    folder: str = ""


def propose(brain: OpenBrain) -> None:
    """Propose the longest sequences that are safe, and are no variation on a known skill."""
    commands = _command_sessions(brain.activity.select(kinds=("command",), last=_MOST_EVENTS))
    recorded = [
        [Action((each.pathway,), (named(each.pathway),), each.ok) for each in session.values()]
        for session in links.sessions(each for each in links.outcomes(brain) if not each.by_job)
    ]
    found = [*filter(None, map(_of_commands, repeated(commands))), *map(_of_pathways, repeated(recorded))]
    known = brain.store.everything(SKILLS)
    for skill in found:
        is_new = all(len(_heads(skill) & _heads(each)) < 2 and each.id != skill.id for each in known)
        has_room = sum(each.state == "proposed" for each in known) < _MOST_WAITING
        if is_new and has_room and not document.objection_to(skill):
            with brain.acting_as("tick"), brain.transaction() as tx:
                reason = f"{skill.name}: {len(skill.steps)} steps that worked in {skill.times} sessions"
                known.append(tx.create(SKILLS, skill, "propose", reason))


def repeated(sessions: Sequence[Sequence[Action]]) -> list[list[Sequence[Action]]]:
    """For each sequence that usually follows its first step and works, one run a session. Longest first."""
    taken = Counter(each.key for session in sessions for each in session)
    runs = defaultdict[tuple[object, ...], list[tuple[int, Sequence[Action]]]](list)
    for number, session in enumerate(sessions):
        for start in range(len(session)):
            for length in _LENGTHS:
                run = session[start : start + length]
                keys = tuple(each.key for each in run if each.ok and taken[each.key] >= _LEAST_TIMES)
                if len(set(keys)) < length:
                    break
                runs[keys].append((number, run))
    usual = (dict(found) for found in runs.values() if len(found) >= _USUALLY * taken[found[0][1][0].key])
    often = [[*found.values()] for found in usual if len(found) >= _LEAST_TIMES]
    return sorted(often, key=lambda found: (-len(found[0]), -len(found)))


def _command_sessions(events: Sequence[Event]) -> list[list[Action]]:
    """The commands that do something, by session. Reflexes run by themselves, and need no skill."""
    sessions = defaultdict[object, list[Action]](list)
    latest, pauses, unfit = None, 0, ways_round(events)
    for event in events:
        words = tuple(_WORD.findall(event.command[: 2 * _LONGEST_COMMAND]))
        only_looks = words and words[0] in _LOOKING and not re.search(r"(?<!2)>|&&|;| -i", event.command)
        if not words or only_looks or event.source.startswith("reflex:"):
            continue
        pauses += event.ts - (latest or event.ts) > links.PAUSE
        latest = event.ts
        verb = words[1] if len(words) > 1 and not re.search(r"""\d|['"]""", words[1]) else ""
        is_plain = len(event.command) <= _LONGEST_COMMAND and not re.search(r"[\r\n]", event.command)
        key = (len(words), words[0], verb) if is_plain else (event.id,)
        worked = bool(event.ok) and event.id not in unfit
        sessions[event.session or pauses, event.agent].append(Action(key, words, worked, event.cwd))
    return list(sessions.values())


def _of_commands(runs: list[Sequence[Action]]) -> Skill | None:
    """The skill that these runs show, with `<value>` for what varies. None if they cannot be taught."""
    steps = []
    for alike in zip(*runs, strict=True):
        # What varies may be the very word that skips a check, and a masked command cannot be run.
        if any(MASK in line or objection(line) for line in {" ".join(each.words) for each in alike}):
            return None
        columns = zip(*(each.words for each in alike), strict=True)
        words = [column[0] if len(set(column)) == 1 else document.VALUE for column in columns]
        if words.count(document.VALUE) > min(2, len(words) / 2):
            return None
        steps.append(" ".join(words))
    particular = [each.words for each in runs[0] if each.words[0] not in _COMMON_KNOWLEDGE]
    if len(particular) < 2 or all(named_job(words)[0] for words in particular):
        return None  # Recipes already say how to test, lint and build.
    folders = {run[0].folder for run in runs}
    name = _name(" ".join(runs[0][at].words[:2]) for at in (0, -1))
    folder = folders.pop() if len(folders) == 1 else ""
    return Skill(digest("skill", steps), name, tuple(steps), "commands", folder, len(runs))


def _of_pathways(runs: list[Sequence[Action]]) -> Skill:
    steps = [each.words[0] for each in runs[0]]
    name = _name([steps[-1].rpartition(":")[2]])
    return Skill(digest("skill", steps), name, tuple(steps), "pathways", times=len(runs))


def _name(texts: Iterable[str]) -> str:
    words = dict.fromkeys(re.findall(r"[a-z]{2,14}", " ".join(texts).lower()))
    return "-".join(list(words)[:4]) or "routine"


def _heads(skill: Skill) -> set[tuple[str, ...]]:
    return {tuple(step.split()[:2]) for step in skill.steps}
