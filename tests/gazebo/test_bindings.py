import sys

import pytest

from hbrl.core.errors import MissingError
from hbrl.gazebo.bindings import RELEASES, bindings


def test_the_installed_release_is_found():
    found = bindings()
    assert found.sim.__name__ in RELEASES[found.release]


def test_a_missing_gazebo_says_how_to_get_it(monkeypatch):
    for names in RELEASES.values():
        for name in names:
            monkeypatch.setitem(sys.modules, name, None)
    with pytest.raises(MissingError, match="gz-sim9-python"):
        bindings.__wrapped__()
