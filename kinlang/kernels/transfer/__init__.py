"""Kernels that carry tags from one language to a related one."""
