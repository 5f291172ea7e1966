"""Rosbags: the writer, the readers of rosbag2's kinds of storage, and their messages."""
