"""A mux's files, and its learning in windows of time."""
