"""Moved to `rationale.options`."""

from rationale.options import Option, Value, option, options_of

__all__ = ["Option", "Value", "option", "options_of"]
