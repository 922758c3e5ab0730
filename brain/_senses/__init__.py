"""What the hook needs. Standard library only, and cheap to import: not even `typing`."""
