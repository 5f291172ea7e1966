"""Learning which behavior outranks which. A new search is one file, and one line here."""

from hbrl.subsumption.structure.first_order import FirstOrder
from hbrl.subsumption.structure.halving import Halving
from hbrl.subsumption.structure.race import Race
from hbrl.subsumption.structure.search import Search
from hbrl.subsumption.structure.zero_order import ZeroOrder

SEARCHES: dict[str, type[Search]] = {
    "race": Race,
    "zero_order": ZeroOrder,
    "first_order": FirstOrder,
    "halving": Halving,
}
DEFAULT_SEARCH = "race"
