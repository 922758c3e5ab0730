"""Finds the rules that the user keeps repeating.

`step` takes new messages from the activity. `clauses` splits them, by the words in `vocabulary`, and
`sayings` weighs the orders and keeps them in a ledger in `local/`. `grouping` joins those that share `terms`
across sessions, `wording` words each group, and `finder` matches the groups with existing guidelines.
`proposing` turns the findings into proposals. `receipts` counts a guideline's sayings.
"""
