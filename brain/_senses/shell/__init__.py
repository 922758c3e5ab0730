"""Parses shell commands, and matches them against triggers. Nothing is ever run."""
