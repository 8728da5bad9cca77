"""Read users' own datasets, on proof alone. What is not proved is asked.

`reading` finds each file's format, and a module of `formats/` makes `Record`s. For a table,
`columns/` settles which field holds what, and `evidence/` proves and reads the evidence.
`building` then makes documents of the records, merges annotators, and gives classes and `splits`.
"""
