"""Makes learned mistakes impossible: `cures` sets up a session's shell, and `rewrite` repairs one call.

`rewrite` acts only on text that `syntax` fully understands, whose programs `readers` knows to write nothing,
and that `disk` proves would fail. `hook/prevention.py` decides when either is used.
"""
