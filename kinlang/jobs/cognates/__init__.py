"""The cognate job."""
