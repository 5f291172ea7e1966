# Evolves any task's tables, with learned structures and memes: --set task=NAME.
task: lifting
learn: coevolution
