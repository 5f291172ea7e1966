# Three robots learn which of five hand-written behaviors outranks which.
task: lifting
learn: structure
episodes: 50
