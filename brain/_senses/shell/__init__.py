"""Parses shell commands, and matches them against lessons and checks. Nothing is ever run.

`lexer` and `parser` turn a line into steps, and `programs` says what each is for. `triggers` matches steps
against lessons, with the shapes in `pitfalls` and the `probes` of this machine. `patterns` matches them
against checks. `safety` says whether a call may be recommended.
"""
