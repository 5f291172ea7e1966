"""Make subjects of whatever a user names: a run's folder, a set's, an analysis's, or a bag."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from hbrl.bags.files import bag_files
from hbrl.core.errors import HbrlError, InputError
from hbrl.core.verdict import verdict_words
from hbrl.reports.from_bag import add_bag
from hbrl.reports.subject import EXPLANATION, Evaluation, Subject, read_history
from hbrl.runs.comparison import worded
from hbrl.runs.conclusion import BEST
from hbrl.runs.families import inspect_policy
from hbrl.runs.folder import RunFolder, read_json
from hbrl.runs.formats import SETTINGS, migrated
from hbrl.runs.run_set import PLAN, holds_set
from hbrl.runs.settings import Settings
from hbrl.runs.subsumption.explanation import Explanation
from hbrl.runs.sweep import Variant
from hbrl.runs.yaml_file import read_mapping, to_text

ANALYSES = ("control.json", "noise.json")


def read_subjects(
    path: Path, namespace: str | None = None, wanted: Sequence[str] = ()
) -> list[Subject]:
    """Return a subject for each variant of a set, or else one. `wanted` names observations."""
    if holds_set(path):
        with _as_written(path / PLAN):
            return list(_variants(path))
    subject, folder = Subject(str(path)), RunFolder(path)
    if folder.settings.is_file():
        _add_run(subject, folder)
        if bag_files(path):
            try:
                add_bag(subject, path, namespace, wanted)
            except InputError as error:
                subject.notes.append(f"The bag is left out. {error}")
    elif any((path / name).is_file() for name in ANALYSES):
        subject.pictures = sorted(path.glob("*.png"))
    elif path.exists() and not bag_files(path):
        raise InputError(f"{path}: is no run and no bag; give a run's folder, a set's, or a bag")
    else:
        add_bag(subject, path, namespace, wanted)
    return [subject]


def _add_run(subject: Subject, folder: RunFolder) -> None:
    subject.settings = migrated(read_mapping(folder.settings), SETTINGS, f"{folder.settings}: ")
    subject.histories = [*filter(None, [read_history(folder.metrics)])]
    subject.best = [*filter(None, [read_history(folder.path / BEST)])]
    subject.pictures = sorted(folder.path.glob("*.png"))
    _add_policy(subject, folder)
    if (file := folder.path / EXPLANATION).is_file():
        subject.explanation = Explanation.read(read_json(file), f"{file}: ")
    if not folder.summary.is_file():
        # A training writes its policy only when it ends, or when it is asked to stop.
        stopped = folder.checkpoint.is_file() and folder.policy.is_file()
        subject.notes.append(
            "The run was stopped early; `hbrl resume` goes on with it."
            if stopped
            else "The run has no summary: it is still going, or was killed."
        )
        return
    with _as_written(folder.summary):
        summary = read_json(folder.summary)
        subject.scores = {
            policy: {name: f"{value:.3f}" for name, value in row.items()}
            for policy, row in summary["scores"].items()
        }
        subject.verdict = verdict_words(summary) if "verdict" in summary else ""
    if "evaluation" in summary:
        where = f"{folder.summary}: evaluation."
        subject.evaluation = Evaluation.read(summary["evaluation"], where)
    if folder.candidate.is_file():
        subject.notes.append("What was learned is not ahead, so the policy shown is the start.")
    if not summary.get("finished", True):
        subject.notes.append("The run was stopped early.")


def _add_policy(subject: Subject, folder: RunFolder) -> None:
    if not folder.policy.is_file():
        return
    values = read_mapping(folder.policy)
    if isinstance(values.get("structure"), list):
        subject.structure = [str(name) for name in values["structure"]]
    subject.policy = to_text({key: each for key, each in values.items() if key != "learners"})
    with suppress(HbrlError):  # such as a floor's copy that is gone
        subject.policy = inspect_policy(values, "", folder.policy).describe()


def _variants(path: Path) -> Iterator[Subject]:
    plan, file = read_json(path / PLAN), RunFolder(path).summary
    summary = read_json(file)["variants"] if file.is_file() else None
    for place, stored in enumerate(plan["variants"]):
        settings = migrated(stored["settings"], SETTINGS, f"{path / PLAN}: ")
        variant = Variant(stored["values"], Settings.model_construct())
        subject = Subject(f"{path} {variant.name}".strip(), settings)
        folders = [
            RunFolder(each) for each in sorted((path / variant.folder).glob("seed-*"), key=_by_seed)
        ]
        subject.histories = [*filter(None, (read_history(each.metrics) for each in folders))]
        subject.best = [*filter(None, (read_history(each.path / BEST) for each in folders))]
        subject.pictures = sorted((path / variant.folder).glob("*.png"))
        if folders:
            _add_policy(subject, folders[0])
            subject.policy = f"Of {folders[0].path.name}:\n{subject.policy}"
        if summary is None:
            subject.notes.append("The set is not finished; `hbrl resume` goes on with it.")
        else:
            subject.scores = _worded(summary[place], summary[0]["name"])
        yield subject


def _worded(variant: Mapping[str, Any], first: str) -> dict[str, dict[str, str]]:
    rows = dict(variant["scores"])
    if "difference" in variant:
        rows[f"learned, less {first}"] = variant["difference"]
    return {name: {key: worded(each) for key, each in row.items()} for name, row in rows.items()}


def _by_seed(path: Path) -> tuple[int, str]:
    return len(path.name), path.name


@contextmanager
def _as_written(path: Path) -> Iterator[None]:
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError):
        raise InputError(f"{path}: is not as hbrl writes it") from None
