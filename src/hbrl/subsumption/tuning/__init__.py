"""The default learner."""
