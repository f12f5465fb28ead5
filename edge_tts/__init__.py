"""Offline, streaming text-to-speech."""
