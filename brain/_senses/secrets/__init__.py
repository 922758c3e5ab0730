"""Finds secrets in text, so that `mask` can replace them before anything reaches disk."""
