"""Recipes: how each recurring job is really run in this project.

In: `learner` reads new calls. `checkouts` finds the project's root for each, `commands` takes the jobs out of
a command line, `jobs` says which job each is and whether it may be advised, and `verdicts` whether it ran.
The uses are counted in `local/`, and `choice` picks from them the commands that `learner` writes as the
recipes that `model` defines.

Out: `plugin` puts recipes in the briefing and the status, and `edits` holds a person's changes.
"""
