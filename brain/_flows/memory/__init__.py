"""Putting episodes and statements into memory, and taking them out."""
