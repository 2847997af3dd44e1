"""Frame features, scene classes and on-screen text."""
