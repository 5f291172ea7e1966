import os
import subprocess

from launches import HBRL


def test_rules_are_printed_in_an_ascii_locale(tmp_path):
    (policy := tmp_path / "policy.yaml").write_text("{format: 1, task: lifting, structure: [stop]}")
    plain = os.environ | {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    assert "z ≥ goal" in subprocess.check_output([*HBRL, "show", policy], env=plain).decode()
