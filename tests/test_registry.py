"""A registration names its parts in text, so no tool notices when one of them moves."""

from pkgutil import resolve_name

import pytest

from hbrl.registry import PACKAGES, gathered, part_of


@pytest.mark.parametrize("field", ["tasks", "families", "starters", "commands", "publications"])
def test_every_listed_part_is_where_its_package_says(field):
    assert all(resolve_name(place) is not None for place in gathered(field).values())


@pytest.mark.parametrize("field", ["arguments", "config", "graph", "view", "figures"])
def test_every_single_part_is_where_its_package_says(field):
    for package in (each for each in PACKAGES if each.tasks or each.families):
        part = part_of([*package.tasks, *package.families][0], field)
        assert (part is not None) == bool(getattr(package, field))
