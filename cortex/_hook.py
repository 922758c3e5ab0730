"""`brain-hook HOST [--brain PATH | --user]`: one payload in, at most one answer out, and always status 0.

A host reads status 2 as "block", and waits for every hook. So nothing here may raise, and around an
ordinary call nothing is imported but the senses.
"""

from __future__ import annotations

import _thread
import atexit
import gc
import os
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from brain._senses.hosts.fields import Record
    from brain._senses.hosts.hooks import Hook

LARGEST_PAYLOAD = 16_000_000  # Bytes. The transcript still tells of a call whose payload was larger.


def main() -> None:
    gc.set_threshold(200_000)  # Importing makes many objects and no garbage.
    try:
        if answer := _answer(sys.argv[1:]):
            from brain._senses.quick_json import dumps
            from brain._senses.text import visible_all

            sys.stdout.write(dumps(visible_all(answer)) + "\n")
        elif _always_answers(sys.argv[1:]):
            sys.stdout.write("{}\n")
        sys.stdout.flush()
        atexit._run_exitfuncs()  # They close the indexes. The rest of an orderly exit is only slow.
    finally:
        os._exit(0)


def _always_answers(arguments: list[str]) -> bool:
    from brain._senses import hosts

    return bool(arguments) and arguments[0] in hosts.NAMES and hosts.hook_type(arguments[0]).always_answers


def _answer(arguments: list[str]) -> Record:
    from brain._senses import adoption, files, find, hosts
    from brain._senses.errors import BrainError
    from brain._senses.hook import sessions
    from brain._senses.hosts.fields import parsed

    if not arguments or arguments[0] not in hosts.NAMES:
        usage = f"brain-hook {'|'.join(hosts.NAMES)} [--brain PATH | --user] < PAYLOAD"
        print(f"Usage: {usage}\nSee `brain install --help`.", file=sys.stderr)
        return {}
    hook = hosts.hook_type(arguments[0])(parsed(_payload()))
    if not hook.moment or hook.is_foreign() or os.environ.get("BRAIN_CHILD") == "1":
        return {}
    _thread.start_new_thread(_exit_after, (hook.seconds_left(),))
    if len(arguments) == 3 and arguments[1] == "--brain":
        os.environ["BRAIN_ROOT"] = arguments[2]
    found = _brain_for(hook)
    heard = found if found and adoption.is_heard(found) else None
    # The personal brain's checks hold in every project, also in one that has no brain to be heard.
    if not (root := heard or find.brain_at(find.personal_brain())):
        return {}
    try:
        files.refuse_links(root, ("local",))  # The rest is searched when the brain is opened.
    except BrainError:
        return {}  # Not even the error can be written there. Every command names it.
    try:
        # A host that chains its hooks gives the second what the first has changed.
        occasion = (hook.event, hook.call_id) if hook.call_id else hook.payload
        if sessions.is_second_copy(root, occasion, sys.argv):
            return {}
        return _respond(root, hook) if heard else _enforce(root, hook)
    except Exception as error:
        sessions.log_error(root, hook.name, error)
        return {}


def _brain_for(hook: Hook) -> str | None:
    from brain._senses import find
    from brain._senses.hosts import hooks

    cwd = hook.cwd or os.getcwd()
    found = find.find_brain(cwd)
    if hook.moment != hooks.START or os.environ.get("BRAIN_ROOT"):
        return found
    from brain._senses import projects

    if not projects.is_set_up():
        return found
    if found and projects.is_registered(found) and os.path.exists(os.path.join(found, ".gitattributes")):
        return found  # `init` writes that file last.
    from brain._app.hook.time_limits import provided

    return provided(cwd, hook)


def _exit_after(seconds: float) -> None:
    """Ends the process before the host's timeout, whatever it is stuck in. The store survives a kill."""
    time.sleep(seconds)
    os._exit(0)


def _payload() -> bytes:
    payload = sys.stdin.buffer.read(LARGEST_PAYLOAD)
    while sys.stdin.buffer.read(1 << 20):  # A host may take a closed pipe for a failure.
        payload = b""
    return payload


def _enforce(root: str, hook: Hook) -> Record:
    """The refusal of a guideline's check, if there is one. A check that breaks holds nothing up."""
    from brain._senses.hook import checks, sessions

    try:
        if concerned := checks.concerned(checks.in_force(root, _recompile), hook):
            from brain._senses.hook import enforcement

            return enforcement.answer(concerned, hook)
    except Exception as error:
        sessions.log_error(root, hook.name, error)
    return {}


def _is_checked(root: str, command: str, cwd: str) -> bool:
    from brain._senses.hook import checks, enforcement

    return bool(enforcement.refusals(checks.in_force(root, _recompile), command, cwd))


def _recompile(root: str) -> list[Record]:
    from brain._app.hook.time_limits import open_for_hook
    from brain._features.guidelines.checks import publish

    return publish(open_for_hook(root))


def _respond(root: str, hook: Hook) -> Record:
    from brain._senses.hook import calls, sessions
    from brain._senses.hosts import hooks

    calls.note_firing(root, hook)
    if refusal := _enforce(root, hook):
        return refusal
    if hook.moment == hooks.BEFORE:
        return calls.before_call(root, hook, lambda command: _is_checked(root, command, hook.folder()))
    if hook.moment == hooks.PROMPT:
        from brain._app.hook import prompts

        return prompts.respond(root, hook)
    if hook.moment in (hooks.STOP, hooks.END) and os.access(root, os.W_OK):
        sessions.note_transcripts(root, hook.transcripts())
    if hook.moment == hooks.STOP:
        return {}
    if hook.moment != hooks.AFTER:
        from brain._app.hook.moments import respond

        return respond(root, hook)
    if not (call := calls.note_call(root, hook)):
        return {}
    reminders = calls.late_reminders(root, hook, call)
    if call.get("ok") is False and "ts" in call:  # It has no time unless it was stored.
        from brain._app.hook import failures

        reminders = f"{reminders}\n{failures.respond(root, hook, call)}".strip()
    return hook.say(reminders)


if __name__ == "__main__":
    main()
