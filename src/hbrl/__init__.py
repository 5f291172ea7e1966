"""Behavior-based robot controllers, designed from a reward."""
