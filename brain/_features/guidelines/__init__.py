"""Guidelines: instructions that generalise statements, and that the user wrote or approved.

`repeats` proposes the rules that the user keeps saying, unless the agent's `instructions` hold them.
`preferences` finds lasting preferences in prompts by `cues`, and records them as statements. `drafts` groups
those by `similarity` into `proposals`, or notes `contradictions`. A judge may improve on either through
`questions` and `extraction`. The `inbox` shows the best. Only the user's `decisions` make a guideline active,
and `plugin` briefs it.

`suggestions` finds the check that fits a proposal, and `backtest` says what it would have stopped. `checks`
attaches it and compiles it for the hook, which enforces it in `_senses/hook/enforcement.py`.
"""
