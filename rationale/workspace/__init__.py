"""The stores of datasets and runs."""
