"""The tables that `write_tables` puts into the manual."""
