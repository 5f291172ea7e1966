"""The nodes, one a file. They only translate between messages and the core."""
