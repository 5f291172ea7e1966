"""The file that `hbrl new NAME --from mobile` writes."""

from pathlib import Path

from hbrl.core.places import share_folder
from hbrl.robots.mobile.constants import MobileConstants
from hbrl.robots.mobile.maps import read_map
from hbrl.robots.mobile.routes import Site

NO_MAP = 'MAP = None  # a small office; or Path(__file__).parent / "my_map.yaml"\n'


def source(file: Path, map_file: Path | None) -> str:
    """Return the code of a patrol that will stand in `file`, on a map or on the shipped one."""
    code = (share_folder() / "config/tasks/patrol.py").read_text(encoding="utf-8")
    if map_file is None:
        return code
    Site(read_map(map_file), MobileConstants().radius, (), str(map_file))  # refuses a bad one now
    folder, whole = file.absolute().parent, map_file.absolute()
    named = whole.relative_to(folder) if whole.is_relative_to(folder) else whole
    code = code.replace("from hbrl import", "from pathlib import Path\n\nfrom hbrl import")
    return code.replace(NO_MAP, f"MAP = Path(__file__).parent / {str(named)!r}\n")
