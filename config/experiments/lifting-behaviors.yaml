# Under the hand design's structure, five behaviors learn when to act, from empty tables.
task: lifting
learn: behaviors
from_scratch: true
episodes: 50
behaviors:
  method: values
