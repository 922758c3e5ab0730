"""Asking for judgement: one kind of question, which rules, the calling agent or a model can answer."""
