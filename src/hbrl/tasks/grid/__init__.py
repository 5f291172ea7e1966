"""Abstract tasks on a square of cells, in each of which one action is right."""
