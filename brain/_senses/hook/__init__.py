"""Answers a host's hook around each call, from files that a tick compiled.

`calls` notes each call and gives its reminders, which `deliveries` records. `checks` picks the checks that a
call concerns, and `enforcement` decides on them by the state of the `worktree`. `prevention` applies cures
and repairs. `sessions` holds the notes that hooks leave for each other.
"""
