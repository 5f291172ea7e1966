"""A wheeled base with a lidar, which patrols a map."""
