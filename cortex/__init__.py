"""The commands. Each runs alone as `python -m cortex.NAME`; nothing here is meant to be imported."""
