"""Read any table as records, for datasets, word scores and language models' answers alike.

`reading` is the way in. `files` lists what a path holds, and `cells` parses one value.
"""
