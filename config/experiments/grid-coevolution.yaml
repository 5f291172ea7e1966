# Seven populations of tables evolve under a fixed structure. A life sees 100 cells.
task: grid
learn: coevolution
from_scratch: true
evolution:
  generations: 200
  population: 30
  evaluations: 300
  scored: 4
  sharing: value_based
  structure: fixed
  mutating: 0.9
