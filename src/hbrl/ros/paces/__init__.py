"""What moves a run on: lock-step in simulation, and the wall clock on hardware."""
