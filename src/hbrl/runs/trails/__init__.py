"""Storing and training the policies of the camera robot."""
