"""Composes TV news shows whose stories and scenes are known."""
