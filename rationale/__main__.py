"""`python -m rationale` is the `rationale` command."""

from rationale.cli import main

main()
