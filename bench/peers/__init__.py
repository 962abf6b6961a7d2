"""crocket beside its peers: the same inputs, the same timer, and every result checked."""
