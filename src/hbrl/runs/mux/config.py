"""What `config:=` means to a mux: twist_mux files, and perhaps settings of hbrl's."""

from collections.abc import Sequence

from hbrl.core.home import at_home
from hbrl.runs.mux.twist_mux_file import is_twist_mux, read_twist_mux
from hbrl.runs.resolving import Given, Source, from_file
from hbrl.runs.yaml_file import read_mapping


def mux_config(names: str | None, typed: Sequence[Given]) -> list[Given]:
    """Read files named as `a,b`, and choose `learn`: whoever lists `reorder` means to learn."""
    files = {path: read_mapping(path) for path in map(at_home, names.split(",") if names else ())}
    muxes = {path: values for path, values in files.items() if is_twist_mux(values)}
    given = [each for path in files if path not in muxes for each in from_file(path)]
    last: dict[str, object] = {}
    for key, value, *_ in (*given, *typed):
        last |= value if isinstance(value, dict) else {key.rpartition(".")[2]: value}
    if muxes:
        namespace = str(last["namespace"]) if last.get("namespace") else None
        mux, where = read_twist_mux(muxes, namespace), f"{', '.join(map(str, muxes))}: "
        read = [Given(f"constants.{key}", each, where) for key, each in mux.model_dump().items()]
        if mux.file.use_sim_time is not None:
            read.append(Given("hardware.use_sim_time", mux.file.use_sim_time, where))
        given = [each._replace(source=Source.FILE) for each in read] + given
    learns = last.get("reorder") and not last.get("shadow")
    return [Given("learn", "structure" if learns else "none"), *given]
