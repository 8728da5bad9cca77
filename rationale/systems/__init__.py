"""The things that predict. `system.py` has the protocol, and `kinds.py` the registry."""
