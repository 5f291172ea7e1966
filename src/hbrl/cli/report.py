"""`hbrl report`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from hbrl.cli.options import NamespaceOption
from hbrl.core.errors import InputError, unknown

MOST_SUBJECTS = 200


def report(
    paths: Annotated[
        list[Path],
        typer.Argument(metavar="RUN_OR_BAG", help="Folders of runs, sets or analyses; or bags."),
    ],
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The page; by default a new report.html.")
    ] = None,
    figures: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Also write each figure there, as SVG, PDF and CSV."),
    ] = None,
    episode: Annotated[
        int | None, typer.Option(min=1, help="The episode to draw; by default the worst.")
    ] = None,
    seconds: Annotated[
        tuple[float, float] | None,
        typer.Option(metavar="FROM TO", help="The stretch to draw, in place of an episode."),
    ] = None,
    observe: Annotated[
        list[str] | None,
        typer.Option(metavar="A,B", help="The observations to draw against time, or all."),
    ] = None,
    namespace: NamespaceOption = None,
    force: Annotated[bool, typer.Option("--force", help="Replace files that exist.")] = False,
) -> None:
    """Write a self-contained HTML page on runs or bags. Several stand side by side."""
    if episode is not None and seconds is not None:
        raise InputError("--episode and --seconds: give only one of them")
    _check_outputs(out, figures, force)

    from hbrl.reports.episodes import Window
    from hbrl.reports.page import Page
    from hbrl.reports.reading import read_subjects
    from hbrl.reports.views import EVERY, MOST_WANTED
    from hbrl.runs.folder import first_free, replace_text

    wanted = [name.strip() for each in observe or () for name in each.split(",")]
    if len(wanted) > MOST_WANTED:
        raise InputError(f"--observe: {len(wanted)} are more than the limit of {MOST_WANTED}")
    subjects = [subject for path in paths for subject in read_subjects(path, namespace, wanted)]
    fields = [name for each in subjects if each.recording for name in each.recording.fields]
    for name in (name for name in wanted if name not in (*fields, EVERY)):
        cause = unknown("observation", name, dict.fromkeys(fields))
        raise InputError(f"--observe: {cause if fields else 'needs a bag with observations'}")
    if len(subjects) > MOST_SUBJECTS:
        raise InputError(f"{len(subjects)} runs are more than a page's limit of {MOST_SUBJECTS}")
    page = Page(subjects, Window(episode, seconds))
    text = page.html()
    for subject in subjects:
        for note in subject.notes:
            print(f"{subject.name}: {note}", file=sys.stderr)
    _check_outputs(out, figures, force)  # a long bag takes a while
    out = out or first_free(Path("report"), ".html", lambda path: path.touch(exist_ok=False))
    out.parent.mkdir(parents=True, exist_ok=True)
    replace_text(out, text)
    if figures is not None:
        figures.mkdir(parents=True, exist_ok=True)
        for name, content in page.files():
            (figures / name).write_bytes(content)
    print(out)


def _check_outputs(out: Path | None, figures: Path | None, force: bool) -> None:
    if out is not None and (out.is_dir() or out.suffix.lower() not in (".html", ".htm")):
        raise InputError(f"--out: {out} should be a file whose name ends in .html")
    if out is not None and out.exists() and not force:
        raise InputError(f"--out: {out} exists; name a new file, or replace it with --force")
    if figures is not None and figures.exists():
        if not figures.is_dir():
            raise InputError(f"--figures: {figures} should be a folder")
        if any(figures.iterdir()) and not force:
            raise InputError(
                f"--figures: {figures} is not empty; name a new folder, or use --force"
            )
