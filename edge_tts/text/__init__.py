"""Text as people and machines write it, to chunks of plain words."""
