"""Insights: things seen across the activity that no single event shows.

At a tick, `search` turns events into `observations` and links them into a `history`. The finders in
`failures`, `hotspots`, `delays`, `sequences` and `weekdays` read it, and `search` logs what is new. `changes`
holds what people, judges and the board then do with an insight.
"""
