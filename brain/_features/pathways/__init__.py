"""Pathways: behaviours whose weights follow their outcomes.

`changes` records an outcome on a `model.Pathway`. At a tick, `rules` says how its weight should move and
`changes` logs that. `jobs` reads a job's rhythm, and `links` ties pathways that work or fail together.
`plugin` briefs instincts, and scars and proven pathways as `sentences` words them.
"""
