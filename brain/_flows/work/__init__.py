"""Work on the board: how tasks arise and end, when to wake for them, and how they are run."""
