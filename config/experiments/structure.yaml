# Learn which behavior outranks which, on any task: hbrl train structure --set task=NAME
task: lifting
learn: structure
