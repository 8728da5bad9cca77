"""Moved to `rationale.operations.recording`."""

from rationale.operations.recording import RecordingCallback, record_model

__all__ = ["RecordingCallback", "record_model"]
