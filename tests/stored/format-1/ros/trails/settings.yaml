# A run's settings, as hbrl wrote them.
task: trails
learn: adult
seed: 0
constants:
  floor: paper
  motion: paper
  adult: paper
  childhood: 100000
  adulthood: 100
cycles: 20
adult: null
launch:
  backend: twin
  namespace: ''
  record: true
  gui: false
  domain: null
  discovery: null
  nodes: null
  shadow: false
format: 1  # last, so that a file that is cut off is noticed
