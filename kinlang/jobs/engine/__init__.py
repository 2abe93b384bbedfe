"""What every job runs on: the map-reduce driver, EM, and the clusters under them."""
