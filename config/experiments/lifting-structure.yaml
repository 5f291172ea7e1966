# Three robots learn which of five hand-written behaviors outranks which.
task: lifting
learn: structure
from_scratch: true
learner: race
episodes: 50
