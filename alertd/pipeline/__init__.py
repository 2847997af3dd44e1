"""The stages, wired together, and the workers that run them."""
