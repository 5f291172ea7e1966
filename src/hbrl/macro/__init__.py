"""Macro actions learned from evolved reinforcers, after Schembri and Baldassarre."""
