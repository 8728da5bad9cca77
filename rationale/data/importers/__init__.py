"""Read users' own datasets and predictions.

`files` opens a path, `rows` turns a file into records of named fields, a format turns those into
`Record`s, and `building` makes documents and splits of them.
"""
