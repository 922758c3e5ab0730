"""Answers a host's hook around each call, from files that a tick compiled."""
