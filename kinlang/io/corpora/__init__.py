"""Corpus files: finding them, cutting them into shards, reading and writing them."""
