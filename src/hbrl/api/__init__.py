"""Training, scoring and running policies from Python, as the commands do from a shell."""
