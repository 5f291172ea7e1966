# Learns the tables of any task's behaviors, under its hand design: --set task=NAME.
task: lifting
learn: behaviors
