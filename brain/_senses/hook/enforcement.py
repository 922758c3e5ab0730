"""Decides whether checks refuse a call or a finish, and notes what that depends on.

The notes lie in the `local/` of the check's own brain: the tree on which a needed command last passed, the
tree with which a turn began, the user's waivers, and one file for each refusal.
"""

from __future__ import annotations

import os
from functools import cache

from brain._senses import clock, files, find, projects
from brain._senses.hook import sessions, worktree
from brain._senses.hook.checks import REFUSALS, mentioned
from brain._senses.hosts import hooks
from brain._senses.hosts.events import CHECK_PREFIX, is_sent_back
from brain._senses.hosts.fields import text
from brain._senses.shell import patterns
from brain._senses.shell.parser import place
from brain._senses.system import is_within

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from datetime import datetime

    from brain._senses.hosts.fields import Record

    Refusal = tuple[Record, str]  # A check, and what the agent is told.

_WAIVER_SECONDS = 86_400
_READ_FIRST = "This call did not run, so that you read this first. Once it is done, run the call again."


def answer(checks: list[Record], hook: hooks.Hook) -> Record:
    """The hook's answer around a call, or at the start or end of a turn. It refuses, or is empty."""
    if hook.moment == hooks.AFTER:
        # A host may now name the folder that the command moved to. The hook before it noted the right one.
        before = sessions.take_note(checks[0]["root"], f"began {hook.call_key(hook.command)}")
        for call in hook.calls():
            note_outcome(checks, hook.command, before.get("cwd") or call["cwd"], call.get("ok"))
        return {}
    if hook.moment == hooks.BEFORE:
        if (awaiting := mentioned(checks, hook.command, "awaits")) and "cd " in hook.command:
            _write(awaiting[0]["root"], f"began {hook.call_key(hook.command)}", {"cwd": place(hook.folder())})
        found = [each for each in refusals(checks, hook.command, hook.folder()) if _is_due(each, hook)]
        return hook.refuse(_reason(found)) | hook.say("", _notice(found)) if (found := _fire(found)) else {}
    if hook.moment == hooks.STOP:
        return hook.send_back(_reason(found)) if (found := _fire(_at_finish(checks, hook))) else {}
    # A host may hand our own reason back as a prompt, or start again after compacting. The turn goes on.
    if not is_sent_back(text(hook.payload, "prompt")) and hook.payload.get("source") != "compact":
        tree = _tree(hook.cwd, hook.cwd)
        turn = {"tree": place(tree), "began": worktree.fingerprint(tree)}
        for root in {check["root"] for check in checks}:
            _write(root, f"turn {hook.session}", turn)
    return {}


def refusals(checks: list[Record], command: str, cwd: str) -> list[Refusal]:
    """The checks that stand against a command, waived or not. Nothing is noted."""
    line, fingerprint = patterns.commands(command, cwd), cache(worktree.fingerprint)
    found = ((check, _objection(check, line, cwd, fingerprint)) for check in checks)
    return [(check, _worded(check, why)) for check, why in found if why]


def note_outcome(checks: list[Record], command: str, cwd: str, ok: bool | None) -> None:
    """Note the needed commands that have just passed, and forget the pass of one that has just failed."""
    line, fingerprint = patterns.commands(command, cwd), cache(worktree.fingerprint)
    alone = sum(not each.moves() for each in line) == 1
    for check in checks:
        for need in check["needs"]:
            passed = patterns.passes(need, line, len(line)) if ok else []
            for at in patterns.runs(need, line):
                tree = _tree(line[at].folder(), cwd)
                if at in passed and not _edit(line[at + 1 :], tree, check):
                    _write(check["root"], f"passed {need} {tree}", {"on": fingerprint(tree)})
                elif ok is False and alone:
                    sessions.take_note(check["root"], f"passed {need} {tree}")


def waive(root: str, id: str, now: datetime) -> None:
    """Let the next call or finish through that a check would refuse, within a day."""
    files.local_folder(root)
    sessions.write_note(root, f"waived {id}", {"until": now.timestamp() + _WAIVER_SECONDS})


def is_waived(root: str, id: str, now: datetime) -> bool:
    return bool(sessions.read_note(root, f"waived {id}").get("until", 0) > now.timestamp())


def _objection(
    check: Record, line: list[patterns.Command], cwd: str, fingerprint: Callable[[str], str]
) -> str:
    for pattern in check["never"]:
        if patterns.find(pattern, line):
            return f"The user has ruled out `{pattern}`, so this call did not run. Do not work around it."
    guarded = (at for pattern in check["before"] for at in patterns.find(pattern, line))
    for at in (at for at in guarded if not line[at].is_rehearsal()):
        if not check["needs"]:
            return _READ_FIRST
        tree = _tree(line[at].folder(), cwd)
        if _is_another_project(check, tree):
            continue
        edit = _edit(line[:at], tree, check)
        missing = [
            need
            for need in check["needs"]
            if not _is_chained(check, need, line, at, cwd)
            and (edit or not _is_fresh(check, need, tree, fingerprint))
        ]
        if missing:
            first = f"`{edit.steps[-1].program}` in it may edit files. Do that first. " if edit else ""
            return f"This call did not run. {first}{_what_to_run(check, missing)} Then run the call again."
    return ""


def _is_chained(check: Record, need: str, line: list[patterns.Command], until: int, cwd: str) -> bool:
    """Whether the line itself lets the guarded command start only after the needed one has passed."""
    tree = _tree(line[until].folder(), cwd)
    return any(
        _tree(line[at].folder(), cwd) == tree and not _edit(line[at + 1 : until], tree, check)
        for at in patterns.passes(need, line, until)
    )


def _is_fresh(check: Record, need: str, tree: str, fingerprint: Callable[[str], str]) -> bool:
    """Whether a needed command has passed on the tree as it is now."""
    passed_on = sessions.read_note(check["root"], f"passed {need} {tree}").get("on")
    return passed_on is not None and passed_on == fingerprint(tree)


def _edit(line: list[patterns.Command], tree: str, check: Record) -> patterns.Command | None:
    """The first of these commands that is known to edit the tree, other than a needed one."""
    needed = {at for need in check["needs"] for at in patterns.runs(need, line)}
    for command in (each for at, each in enumerate(line) if at not in needed):
        for path in (find.real(each) for each in command.edited() if each):
            if is_within(path, tree) and not worktree.is_litter(os.path.relpath(path, tree)):
                return command
    return None


def _at_finish(checks: list[Record], hook: hooks.Hook) -> list[Refusal]:
    """The checks that send the agent back. The turn is marked first, so that none can do so twice."""
    found, fingerprint, key = [], cache(worktree.fingerprint), f"turn {hook.session}"
    turns = {check["root"]: sessions.read_note(check["root"], key) for check in checks}
    if hook.payload.get("stop_hook_active") or any(turn.get("sent_back") for turn in turns.values()):
        return []
    for check in checks:
        turn = turns[check["root"]]
        if not turn or turn["began"] == fingerprint(tree := find.real(turn["tree"])):
            continue
        missing = [need for need in check["needs"] if not _is_fresh(check, need, tree, fingerprint)]
        if missing or not check["needs"]:
            todo = _what_to_run(check, missing) if missing else "See to this if you have not."
            found.append((check, _worded(check, f"Files were edited in this turn. {todo} Then finish.")))
    return [each for each in found if _write(each[0]["root"], key, {"sent_back": True})]


def _is_due(refusal: Refusal, hook: hooks.Hook) -> bool:
    """False for a refusal that only wants reading, once this agent has had it or if that cannot be noted."""
    check, reason = refusal
    if not reason.endswith(_READ_FIRST):
        return True
    key = f"read {check['id']} {hook.session} {hook.agent}"
    return not sessions.read_note(check["root"], key) and _write(check["root"], key, {"read": True})


def _fire(found: list[Refusal]) -> list[Refusal]:
    """Count and return the refusals that are not waived. A waiver is spent only if no refusal is left."""
    standing = [each for each in found if not is_waived(each[0]["root"], each[0]["id"], clock.now())]
    for check, _ in standing or found:
        if not standing:
            sessions.take_note(check["root"], f"waived {check['id']}")
        elif os.access(check["root"], os.W_OK):
            path = os.path.join(check["root"], REFUSALS, f"{os.urandom(6).hex()}.id")
            files.replace(path, check["id"].encode())
    return standing


def _reason(found: list[Refusal]) -> str:
    return "\n".join(dict.fromkeys(reason for _, reason in found))


def _notice(found: list[Refusal]) -> str:
    """Tells the person, and not the model, how to overrule a refusal."""
    return "\n".join(
        f'plainbrain refused a call: "{check["text"]}". To allow one: brain guidelines waive {check["id"]}'
        + " --global" * (check["root"] == find.personal_brain())
        for check, reason in found
        if not reason.endswith(_READ_FIRST)
    )


def _worded(check: Record, why: str) -> str:
    return f'{CHECK_PREFIX} {check["id"]}, for the user\'s guideline "{check["text"]}": {why}'


def _what_to_run(check: Record, missing: list[str]) -> str:
    needs = dict.fromkeys(check["to_run"][need] for need in missing)
    return (
        f"Run `{' && '.join(needs)}`, which has not passed since the last edit, and fix what it finds. "
        "It does not count in the background, or with a pipe, `;` or `||` after it."
    )


def _tree(folder: str | None, cwd: str) -> str:
    """The working tree that a command in `folder` acts on: a repository, or else the project's folder."""
    cwd = find.real(cwd)
    if top := worktree.repository(folder or cwd) or worktree.repository(cwd):
        return top
    return next((each for each in find.ancestors(cwd) if find.brain_in(each)), find.project_around(cwd))


def _is_another_project(check: Record, tree: str) -> bool:
    """Whether a tree has nothing to do with the check's project, whose needed commands may not run there."""
    if not (project := projects.project_of(check["root"])) or is_within(tree, project):
        return False
    own = find.git_folder(worktree.repository(project) or project)
    return os.path.realpath(own) != os.path.realpath(find.git_folder(tree))


def _write(root: str, key: str, note: Record) -> bool:
    try:
        files.local_folder(root)
        sessions.write_note(root, key, note)
    except OSError:
        return False
    return True
