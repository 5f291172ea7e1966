"""Which layers get to control, and what an error in the reward does to learned tables."""
