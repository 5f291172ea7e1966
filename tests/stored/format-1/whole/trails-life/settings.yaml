# A run's settings, as hbrl wrote them.
task: trails
learn: both
seed: 0
constants:
  floor: paper
  motion: paper
  adult: paper
  childhood: 252
  adulthood: 126
cycles: 1512
adult: null
format: 1  # last, so that a file that is cut off is noticed
