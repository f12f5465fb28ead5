"""Chunks of text to audio."""
