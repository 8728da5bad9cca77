"""The plan of the shipped runs, and the code that makes them small enough to ship."""
