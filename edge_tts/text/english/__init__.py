"""English, US and GB."""
