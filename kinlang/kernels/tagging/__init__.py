"""Training and decoding for the sequence taggers."""
