"""Inference and learning for PARSIM (Hall and Klein 2011, sections 3.2, 6 and 7)."""
