"""Runs that evolve reinforcers on any task, and that go on learning with the skills grown."""
