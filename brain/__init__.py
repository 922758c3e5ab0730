"""plainbrain."""
