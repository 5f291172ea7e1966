# A run's settings, as hbrl wrote them.
task: trails
learn: evolution
seed: 0
constants:
  floor: paper
  motion: paper
  adult: paper
  childhood: 300
  adulthood: 200
learner: cma
population: 8
generations: 4
template: true
haste: 0.7
format: 1  # last, so that a file that is cut off is noticed
