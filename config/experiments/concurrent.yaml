# Learns any task's tables and its structure together: --set task=NAME.
task: lifting
learn: both
