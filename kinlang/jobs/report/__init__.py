"""What a report shows of a store."""
