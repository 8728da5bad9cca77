"""The parts of the Loss playground page."""
