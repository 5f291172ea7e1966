# Four behaviors learn in which of 2,500 cells to act, at the thesis's rates.
task: rings
learn: behaviors
from_scratch: true
episodes: 10000
constants:
  actions: 4
  ticks: 30
behaviors:
  method: values
  update: tick
  exploration: 0.5
  alpha: 0.2
  alpha_period: 1000
