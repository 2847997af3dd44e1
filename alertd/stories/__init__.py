"""Story boundaries and titles."""
