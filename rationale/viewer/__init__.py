"""The evidence view: its record in Python, its JavaScript modules and its exports."""
