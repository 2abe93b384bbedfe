"""A report as one HTML file: the page, with its style and scripts."""
