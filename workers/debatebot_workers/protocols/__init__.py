"""Ways to debate. Each is a function from a brief and an engine to an outcome, listed in `registry`."""
