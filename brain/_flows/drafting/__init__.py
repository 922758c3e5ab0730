"""From what the user keeps saying to the guidelines that they are asked to approve."""
