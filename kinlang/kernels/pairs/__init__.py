"""How likely two words are to be cognate, and the sets that follow from that."""
