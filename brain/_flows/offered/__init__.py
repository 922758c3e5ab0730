"""Flows that have an `OFFER`. Every tick and briefing imports them all, so each must be cheap to import."""
