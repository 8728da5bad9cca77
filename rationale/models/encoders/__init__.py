"""Load pretrained encoders, and turn documents into their subwords and vectors."""
