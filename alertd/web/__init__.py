"""The pages and the API: a file per page."""
