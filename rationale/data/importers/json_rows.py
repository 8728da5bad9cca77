from rationale.data.tables.cells import Row  # noqa: F401
