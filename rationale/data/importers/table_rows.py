from rationale.data.importers.columns.names import names_a_text
from rationale.data.tables import sheets


def csv_rows(text, name, column):
    return sheets.csv_rows(text, name, lambda cell: names_a_text(cell, column))


def excel_rows(content, name, column):
    return sheets.excel_rows(content, name, lambda cell: names_a_text(cell, column), {})
