"""Numerical code on arrays. No Dask, no files."""
