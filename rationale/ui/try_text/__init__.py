"""The parts of the Try a text page."""
