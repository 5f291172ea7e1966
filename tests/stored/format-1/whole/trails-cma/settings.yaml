# A run's settings, as hbrl wrote them.
task: trails
learn: evolution
seed: 0
constants:
  floor: paper
  motion: paper
  adult: paper
  childhood: 3000
  adulthood: 3000
learner: cma
population: 6
generations: 4
template: true
haste: 0.3183
format: 1  # last, so that a file that is cut off is noticed
