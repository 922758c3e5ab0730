"""Recall: `search` reads a `query`, gathers `facts`, `passages` and what was `learned`, and fits `hits`."""
