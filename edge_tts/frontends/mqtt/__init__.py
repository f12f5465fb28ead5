"""The connection to the broker, and the daemon's own topics on it."""
