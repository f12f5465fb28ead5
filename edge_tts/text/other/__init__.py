"""Every other language: espeak-ng reads the numbers, and these rules mend what it drops."""
