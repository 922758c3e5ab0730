"""What a hook does at the moments that need more than the senses."""
