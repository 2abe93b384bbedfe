"""The reconstruction job."""
