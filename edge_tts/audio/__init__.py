"""The ring buffer and the outputs that drain it."""
