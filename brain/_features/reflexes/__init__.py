"""Reflexes: standalone scripts whose thresholds follow feedback. `reflexes/README.md` gives their format.

`plugin` reads feedback from the log, `tuning` logs new thresholds, and `block` writes them into the script.
`scripts` lists and runs them.
"""
