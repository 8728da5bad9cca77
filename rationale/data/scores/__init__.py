"""Read other systems' scores and quotes, and find the words that they stand for.

`files` and `explainers` turn what a user has into rows with the same field names. `predictions`
turns each row into a prediction, by way of `aligning` for tokens and `answers` for quotes.
"""
