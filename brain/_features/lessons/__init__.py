"""Lessons: the causes behind failed calls, each with a trigger that warns of it and a fix that worked.

In: `learner` reads new events in order. `calls` diagnoses each with the records in `kinds/`, which give the
cause of a failure. Where its error explains nothing, `corrections` finds the edit that made the call work.
`suspects` holds doubtful causes until they recur. `fixes` searches the next calls for what worked, and
`history` says how a trigger has fared. `writer` turns the learner's decisions into mutations of the lessons
that `model` defines, and asks `trigger_rules` which triggers a call meets and how to narrow them.

Out: `plugin` puts lessons in the briefing, inbox and status, and `advice` compiles them for the hook.
`answers` words what a failed call is told.
`attribution`, `receipts` and `backtest` answer questions about them, and `edits` holds a person's changes.
"""
