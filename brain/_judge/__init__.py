"""Asking for judgement."""
