"""Putting to a judge what the rules did roughly. The rules always act first, so no judge is ever needed."""
