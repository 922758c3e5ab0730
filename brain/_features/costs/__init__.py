"""Costs: the calls, time and tokens that each lesson's mistake and each repeated rule has taken.

At a tick, `ledger.py` finds the occurrences and `spans.py` measures each from its failure to its recovery.
Commands read only the totals, through `model.py`. Like the activity, all of it stays in `local/`.
"""
