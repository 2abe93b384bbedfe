"""Web pages: reading them from files, and fetching them. This package needs the `corpus` extra."""
