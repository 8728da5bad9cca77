"""Read the evidence in a table's cells: `proof` finds a column's form, and `forms` reads it."""
