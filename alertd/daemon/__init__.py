"""The service and its supervision."""
