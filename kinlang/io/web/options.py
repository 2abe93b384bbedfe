"""The defaults of `corpus` and `gather`. The command line imports this, so it stays light."""

SHARD_SIZE = 1 << 22  # bytes of pages
LARGEST_PAGE = 10_000_000  # bytes; a larger one counts as broken
QUERIES, WORDS, HITS = 1000, 3, 10
DELAY, TIMEOUT = 2.0, 30.0  # seconds
