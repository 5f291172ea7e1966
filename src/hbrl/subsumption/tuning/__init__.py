"""The default learner, which searches the structure and the tunable constants together."""

from hbrl.subsumption.tuning.bayesian import Bayesian

DEFAULT_OPTIMIZER = Bayesian
