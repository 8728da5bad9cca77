"""Read users' own datasets.

`reading` finds each file's format, and the module of that name in `formats/` makes `Record`s. For
a table, `columns` first weighs which column holds what, and `evidence/` reads its evidence.
`building` then makes documents of the records, merges annotators, and gives classes and `splits`.
"""
