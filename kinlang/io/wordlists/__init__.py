"""Word lists and their trees, as linguists keep them."""
