"""Read other systems' scores and quotes, and find the words that they stand for.

`files` turns what a user has into records. `fields` proves which field is which, or asks.
`predictions` reads each record, by way of `word_scores` for numbers and `answers` for quotes.
"""
