"""What crosses concepts."""
