# Evolves inner rewards that grow skills, on any task: hbrl train reinforcers --set task=FILE.py
task: lifting
learn: reinforcers
