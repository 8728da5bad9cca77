"""Read the evidence in a table's cells: `weighing` finds a column's form, and `forms` reads it."""
