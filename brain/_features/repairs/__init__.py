"""Cures and repairs: what keeps a learned mistake from happening, once the user has consented.

The lessons are those that were compiled for the hook. `model` pairs each with a cure from
`_senses/repair/cures.py`, and `session` writes the allowed ones into a session's shell. `plugin` proposes the
rest in the inbox, and reports in the status. A repair happens in the hook: see `_senses/hook/prevention.py`.
"""
