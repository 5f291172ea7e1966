"""Settings, policy files and run folders, and the training that fills them."""
