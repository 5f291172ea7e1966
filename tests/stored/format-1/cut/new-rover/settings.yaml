# A run's settings, as hbrl wrote them.
task: rover.c01b15fb.py
learn: structure
seed: 0
constants:
  robots: 1
  ticks: 100
  dt: 0.1
  cruise: 1.0
  near: 1.5
episodes: 20
pinned: null
learner: race
options:
  entrants: 10
  evidence: 1.7
  max_starts: 50
  opening: 5.0
  sketches: 0.05
  closing: 0.2
format: 1  # last, so that a file that is cut off is noticed
