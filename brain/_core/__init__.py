"""What a feature is handed (the open brain and its settings) and what it gives back (a `Plugin`)."""
