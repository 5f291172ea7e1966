"""Figures, and what else is made from finished runs for people to look at."""
