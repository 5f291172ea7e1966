import pytest

from bags import messages_in
from launches import finished, up


@pytest.fixture(scope="session")
def run(tmp_path_factory):
    """Four episodes of 50 ticks in a namespace, that learn the tables and the structure."""
    out = tmp_path_factory.mktemp("recorded") / "run"
    settings = ("backend:=twin", "learn:=both", "episodes:=4", "ticks:=50", "namespace:=lab/a")
    finished(up("lifting", out, *settings))
    return out


@pytest.fixture(scope="session")
def messages(run):
    return messages_in(run / "bag")
