"""A call has failed. This is the commonest of the moments, so it loads none of the others."""

from brain._flows.hooks.parts import open_for_hook, part
from brain._flows.offered import heeding
from brain._senses.hosts.hooks import Hook


def after_failure(root: str, hook: Hook, call_id: str) -> str:
    mind = open_for_hook(root)
    with mind.acting_as("hook"), part(mind, hook):
        return heeding.after_failure(mind, call_id) or ""
    return ""
