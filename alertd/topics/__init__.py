"""The topic models and their fusion."""
