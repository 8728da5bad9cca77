"""Name any part of a nested record, by a JMESPath."""

from collections.abc import Mapping
from typing import Any

import jmespath
from jmespath.exceptions import JMESPathError

from rationale.data.tables.cells import parsed


def search(path: str, record: Any) -> Any:
    """Return the field of this name, or else what the path finds, in cells that hold JSON too."""
    if isinstance(record, Mapping):
        if path in record:
            return record[path]
        record = {name: parsed(cell) for name, cell in record.items()}
    try:
        return jmespath.search(path, record)
    except JMESPathError:  # it is no path, or this record does not suit its functions
        return None
