# Five populations of tables evolve. Each life learns its structure, starting from a meme.
task: lifting
learn: coevolution
from_scratch: true
