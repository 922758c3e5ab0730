"""Memory: episodes (texts kept whole), statements (facts with the time they held), and recall.

`remember` reads files through `sources/` and stores them in `episodes/`. A claim about one becomes a
statement in `statements/`. `recall/` answers a query from both. `exchange` keeps the activity's notes as
episodes, and puts new episodes to the loops.
"""
