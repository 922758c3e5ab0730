"""Loops: open questions that watch the activity for their answers.

`creation` opens a loop, with the words that `subjects` takes from its question. At a tick, `scan` hands new
events to `evidence`: `matcher` finds those that share `terms` with a loop, `verdicts` decides by `phrases`
whether one answers it, `answers` knows a plain answer to an everyday question, and `changes` logs the result.
A doubtful answer goes to the inbox through `plugin`, or to a judge through `questions`.
"""
