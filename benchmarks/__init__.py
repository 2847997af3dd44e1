"""Measurements of speed and accuracy. None of them is a test."""
