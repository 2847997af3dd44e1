"""Scoring against labels."""
