# The thesis's abstract task: four behaviors, of which only the order 3, 2, 1, 0 is always right.
task: rings
learn: structure
from_scratch: true
learner: race
episodes: 500
