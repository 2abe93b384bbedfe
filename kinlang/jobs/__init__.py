"""The batch jobs as plain functions, and the driver that they share."""
