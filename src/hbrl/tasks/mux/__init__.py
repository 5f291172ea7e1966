"""A twist_mux that learns: the rules, what may be reordered, and a reward for any base."""
