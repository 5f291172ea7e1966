"""Robots lift a load to a goal height, and keep it level."""
