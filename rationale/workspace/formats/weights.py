"""Weights that heads gained in format 3. An older head leaves them as they start."""

NEWER_WEIGHTS = ("head.leaning", "head.marks_verdict")
