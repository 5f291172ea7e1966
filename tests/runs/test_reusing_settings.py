"""A run's own settings.yaml, given to another run."""

import pytest

from hbrl.core.errors import InputError
from hbrl.runs.folder import RunFolder
from hbrl.runs.resolving import Given, from_experiment, from_file, resolve


@pytest.fixture
def written(tmp_path):
    given = [*from_experiment("lifting-concurrent"), Given("goal", 2.5), Given("exploration", 0.3)]
    return RunFolder.create(resolve(given), tmp_path / "run").settings


@pytest.mark.parametrize("learn", ["none", "structure", "behaviors", "coevolution"])
def test_it_serves_another_way_of_learning(written, learn):
    settings = resolve([*from_file(written), Given("learn", learn)])
    assert (settings.learn, settings.constants["goal"]) == (learn, 2.5)


def test_another_learner_drops_only_the_old_ones_options(written):
    settings = resolve([*from_file(written), Given("learner", "halving")])
    assert "episodes_per_entrant" in settings.options
    assert settings.behaviors["exploration"] == 0.3


def test_it_is_refused_when_cut_off_after_any_line(written):
    lines = written.read_text().splitlines(keepends=True)
    for count in range(1, len(lines)):
        written.write_text("".join(lines[:count]))
        with pytest.raises(InputError, match=r"cut off|is empty"):
            from_file(written)
