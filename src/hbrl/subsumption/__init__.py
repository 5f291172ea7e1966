"""Subsumption: arbitration, and the ways to learn and evolve it."""
