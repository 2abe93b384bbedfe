"""Ancestral words, inferred column by column of each set's alignment (Hall and Klein 2011, section 8.2)."""
