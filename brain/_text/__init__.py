"""Compares texts: by their words, or by their meaning where embeddings are turned on."""
