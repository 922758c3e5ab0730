"""Taking one text out of a brain and its history."""
