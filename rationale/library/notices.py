"""Pass what an operation reports on to a script, as warnings."""

import warnings

from rationale.training.observer import Observer

AS_WARNINGS = Observer(notice=lambda message: warnings.warn(message, stacklevel=4))
