"""A Piper voice to a bundle. The daemon never imports this package."""
