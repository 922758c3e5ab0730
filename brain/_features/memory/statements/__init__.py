"""Statements: `claims` and `creation` record one, and `ledger` ends those that it supersedes."""
