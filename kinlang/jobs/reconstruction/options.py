"""The command line imports this, so it stays light."""

ITERATIONS = 6
