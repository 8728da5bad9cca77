"""The parts of the SANA page."""
