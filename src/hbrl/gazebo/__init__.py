"""Gazebo in this process, and one adapter for each world."""
