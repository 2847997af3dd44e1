"""Normalising, query syntax and sentence embeddings."""
