"""Ways to search for reinforcers, by the name that settings use."""

from hbrl.macro.search.cma_es import CmaEs
from hbrl.macro.search.genetic import GeneticAlgorithm
from hbrl.macro.search.search import Search

SEARCHES: dict[str, type[Search]] = {"cma": CmaEs, "ga": GeneticAlgorithm}
