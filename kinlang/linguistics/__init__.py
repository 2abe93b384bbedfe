"""What kinlang knows of sounds, spellings and family trees. No Dask, no files."""
