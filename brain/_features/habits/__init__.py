"""Habits: named settings learned about the user, each with a confidence.

`changes` sets, confirms and contradicts a `model.Habit`. `plugin` briefs the confident ones.
"""
