"""Reflections: what a finished batch of work has to teach.

`plugin` decides when a batch is finished, `batches` gathers its events and outcomes, and `analysis` writes
the six parts by rule. `journal` reads them back. What a reflection says to do next time outlives it in
`adjustments`, which credits each with its work's outcomes.
"""
