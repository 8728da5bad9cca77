"""The parts of the Train and Runs pages."""
