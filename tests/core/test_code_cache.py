"""Whatever happens to the cache's files or disk, a program gives its result."""

import os
import resource
import subprocess
import sys

from hbrl.core.places import PLACES

PROGRAM = """
from hbrl.core.compiling import compiled

def scaled_by(factor):
    return compiled(lambda x: factor * x)

functions = [scaled_by(factor) for factor in range(FUNCTIONS)]
print([each(3) for each in functions], sum(len(each.stats.cache_misses) for each in functions))
"""


def zeroed(data, start, end):
    start, end = int(start * len(data)), int(end * len(data))
    return data[:start] + bytes(end - start) + data[end:]


DAMAGES = [
    lambda data: b"",
    lambda data: data[: len(data) // 2],
    lambda data: data[:-1],
    lambda data: zeroed(data, 0.0, 0.01),
    lambda data: zeroed(data, 0.1, 0.3),
    lambda data: zeroed(data, 0.5, 0.6),
]
RESULTS = str([3 * factor for factor in range(len(DAMAGES))])


def start(cache, *before, **options):
    command = [*before, sys.executable, "-c", PROGRAM.replace("FUNCTIONS", str(len(DAMAGES)))]
    variables = {name: value for name, value in os.environ.items() if name not in PLACES}
    variables["NUMBA_CACHE_DIR"] = str(cache)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(command, env=variables, text=True, **pipes, **options)


def compiles(process):
    """Check a program's results, and return how many functions it compiled."""
    out, err = process.communicate(timeout=120)
    assert (process.returncode, err) == (0, "")
    results, _, count = out.rpartition(" ")
    assert results == RESULTS
    return int(count)


def files_in(cache):
    return sorted(path for path in cache.rglob("*") if path.is_file())


def test_damaged_files_are_compiled_again_and_mended_by_several_processes_at_once(tmp_path):
    assert compiles(start(tmp_path)) == len(DAMAGES)
    files = files_in(tmp_path)
    for path, damage in zip(files, DAMAGES, strict=False):
        path.write_bytes(damage(path.read_bytes()))
    together = [start(tmp_path) for _ in range(2)]
    assert sum(map(compiles, together)) >= len(DAMAGES)
    assert compiles(start(tmp_path)) == 0
    assert files_in(tmp_path) == files


def test_a_disk_that_fills_up_is_left_without_a_partial_file(tmp_path):
    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    assert compiles(start(tmp_path, "env", "PYTHONDONTWRITEBYTECODE=1", preexec_fn=little_room))
    assert files_in(tmp_path) == []


def test_a_program_runs_where_no_folder_can_be_written(tmp_path):
    # Permissions do not bind root, so the program's own calls are refused instead.
    (tmp_path / "sitecustomize.py").write_text(
        "import errno, os, sys\n"
        "def refuse(event, arguments):\n"
        "    if event == 'os.mkdir' or event == 'open' and arguments[2] & os.O_ACCMODE:\n"
        "        raise OSError(errno.EROFS, 'Read-only file system')\n"
        "sys.addaudithook(refuse)\n"
    )
    path = f"PYTHONPATH={tmp_path}:{os.environ.get('PYTHONPATH', '')}"
    assert compiles(start(tmp_path / "cache", "env", path, f"HOME={tmp_path}/missing"))
