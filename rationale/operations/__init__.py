"""What a user asks for: train, apply, explain, import, prepare and check."""
