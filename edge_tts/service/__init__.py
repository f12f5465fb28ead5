"""What running unattended needs."""
