"""What runs over all the features: tick, the briefing, the inbox, status, intake, history and the hook."""
