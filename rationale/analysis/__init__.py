"""Error analysis from stored scores: kinds of error, findings, shortcuts and suspects."""
