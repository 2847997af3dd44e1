"""Speed through each interface, and beside the peers."""
