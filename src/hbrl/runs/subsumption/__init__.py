"""The files and trainings of subsumption policies."""
