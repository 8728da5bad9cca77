"""A file for each format. Each turns a file's lines or rows into records."""
