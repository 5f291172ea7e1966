"""The contracts between tasks, behaviors and learners, and the compiler that fuses them."""
