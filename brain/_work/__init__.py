"""Work: the board of tasks, goals, the pulse that says when to wake, and runs within the breakers."""
