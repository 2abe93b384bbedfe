"""Scaling experiments: a job over a grid of data sizes and worker counts."""
