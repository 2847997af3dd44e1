"""Trained parameters that ship with alertd."""
