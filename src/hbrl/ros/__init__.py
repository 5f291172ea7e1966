"""The node graph, and the two front doors that start it."""
