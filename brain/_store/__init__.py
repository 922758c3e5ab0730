"""The log, the state files and the transaction."""
