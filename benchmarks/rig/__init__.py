"""Real servers on loopback, and the daemon as a process. The tests use them too."""
