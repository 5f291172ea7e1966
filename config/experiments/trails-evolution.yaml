# CMA-ES finds a reinforcer for each trail, in a tenth of the paper's cycles.
# The paper's own experiment is this one with `--set learner=ga`.
task: trails
learn: evolution
