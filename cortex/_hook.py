"""`brain-hook HOST [--brain PATH | --user]`: one payload in, at most one answer out, and always status 0.

A host reads status 2 as "block", and waits for every hook. So nothing here may raise, and around an
ordinary call nothing is imported but the senses.
"""

from __future__ import annotations

import _thread
import json
import os
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from brain._senses.hosts.fields import Record
    from brain._senses.hosts.hooks import Hook

LARGEST_PAYLOAD = 16_000_000  # Bytes. The transcript still tells of a call whose payload was larger.


def main() -> None:
    try:
        if answer := _answer(sys.argv[1:]):
            from brain._senses.text import visible_all

            sys.stdout.write(json.dumps(visible_all(answer)) + "\n")
        sys.stdout.flush()
    finally:
        os._exit(0)


def _answer(arguments: list[str]) -> Record:
    from brain._senses import adoption, files, hosts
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
    if not (root := _brain_for(hook)) or not adoption.is_heard(root):
        return {}
    try:
        files.refuse_links(root, ("local",))  # The rest is searched when the brain is opened.
    except BrainError:
        return {}  # Not even the error can be written there. Every command names it.
    try:
        return {} if sessions.is_second_copy(root, hook.payload, sys.argv) else _respond(root, hook)
    except Exception as error:
        sessions.log_error(root, hook.name, error)
        return {}


def _brain_for(hook: Hook) -> str | None:
    from brain._senses import find, projects
    from brain._senses.hosts import hooks

    cwd = hook.cwd or os.getcwd()
    if hook.moment == hooks.START and not os.environ.get("BRAIN_ROOT") and projects.is_set_up():
        from brain._app.hook.parts import provided

        return provided(cwd, hook)
    return find.find_brain(cwd)


def _exit_after(seconds: float) -> None:
    """Ends the process before the host's timeout, whatever it is stuck in. The store survives a kill."""
    time.sleep(seconds)
    os._exit(0)


def _payload() -> bytes:
    payload = sys.stdin.buffer.read(LARGEST_PAYLOAD)
    while sys.stdin.buffer.read(1 << 20):  # A host may take a closed pipe for a failure.
        payload = b""
    return payload


def _respond(root: str, hook: Hook) -> Record:
    from brain._senses.hook import calls
    from brain._senses.hosts import hooks

    calls.note_firing(root, hook)
    if hook.moment == hooks.BEFORE:
        return calls.before_call(root, hook)
    if hook.moment != hooks.AFTER:
        from brain._app.hook.moments import respond

        return respond(root, hook)
    if not (call := calls.note_call(root, hook)):
        return {}
    reminders = calls.late_reminders(root, hook, call)
    if call.get("ok") is False and "id" in call:
        from brain._app.hook.parts import after_failure

        reminders = f"{reminders}\n{after_failure(root, hook, call['id'])}".strip()
    return hook.say(reminders)


if __name__ == "__main__":
    main()
