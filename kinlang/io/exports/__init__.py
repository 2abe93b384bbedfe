"""A cognate run in the formats of other tools."""
