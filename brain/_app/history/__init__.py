"""The log and git: reading, undoing, committing and sharing what was learned."""
