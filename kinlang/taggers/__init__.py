"""Tagging models: how they are fitted and applied. No Dask, no files."""
