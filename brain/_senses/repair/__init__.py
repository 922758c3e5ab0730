"""Makes learned mistakes impossible: `cures` sets up a session's shell, and `rewrite` repairs one call.

`rewrite` acts only on text that `syntax` fully understands, and that `disk` proves would fail. `readers`
knows which programs write nothing. `hook/prevention.py` decides when either is used.
"""
