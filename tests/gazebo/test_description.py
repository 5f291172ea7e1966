import pytest

from hbrl.core.errors import MissingError
from hbrl.gazebo.description import Description


def test_a_written_world_names_only_its_own_files(tmp_path):
    text = Description.shipped("lifting").write(tmp_path).read_text()
    assert text.count(f"<uri>{tmp_path}/lift.model.sdf</uri>") == 3
    assert text.count("<uri>") == text.count(f"<uri>{tmp_path}/")


def test_a_missing_world_is_named():
    with pytest.raises(MissingError, match=r"worlds/nowhere\.sdf"):
        Description.shipped("nowhere")
