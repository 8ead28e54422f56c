"""A Python function as a graph: it is called with symbols that record what is done to them."""
