"""What a hook does at the moments that need more than the senses.

`moments` handles a session's start and end, `prompts` a prompt, and `failures` a failed call. Each opens the
brain through `time_limits`. `plugin` compiles the file from which `relevance` answers a prompt.
"""
