"""The zarr stores: what they share, and the arrays of each kind."""
