"""Pathways: behaviours whose weights follow their outcomes.

`changes` records an outcome on a `model.Pathway`. At a tick, `rules` says how its weight should move and
`changes` logs that. `plugin` briefs instincts, scars and proven pathways.
"""
