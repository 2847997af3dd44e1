"""Search and previews over what is stored."""
