from rationale.data.tables.cells import Row  # noqa
from rationale.data.tables.json_records import json_records


def json_values(text, name):
    return json_records(text, name, {})


json_rows = json_values
