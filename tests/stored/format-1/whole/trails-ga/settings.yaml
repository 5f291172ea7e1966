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
learner: ga
population: 20
generations: 4
template: false
haste: 0.0
format: 1  # last, so that a file that is cut off is noticed
