"""The noise analysis, as text and as a figure."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from hbrl.core.verdict import CONFIDENCE
from hbrl.reports.blocks import panels
from hbrl.runs.comparison import worded

SHOWN = 25
"""The most choices to list. Those with the narrowest margins are taken."""


def noise_text(results: Mapping[str, Any]) -> str:
    """Tabulate the margins, and what was learned under each error."""
    choices = results["choices"]
    lines = [
        f"{results['task']}: an error of δ moves a value by at most {results['reach']:.3g}·δ",
        "",
        f"{'margin':>10}{'safe δ':>10}  choice",
        *(f"{c['margin']:10.3g}{c['safe_error']:10.3g}  {_label(c)}" for c in choices[:SHOWN]),
    ]
    if len(choices) > SHOWN:
        lines.append(f"and {len(choices) - SHOWN} with wider margins")
    lines += [
        "",
        f"Learned afresh on {results['runs']} seeds: means ± their {CONFIDENCE:.0%} intervals",
        f"{'error':<10}{'δ':>8}{'choices changed':>20}{'true reward':>20}",
    ]
    for row in results["relearned"]:
        cells = f"{worded(row['changed']):>20}{worded(row['reward']):>20}"
        lines.append(f"{row['kind']:<10}{row['error']:8.3g}{cells}")
    return "\n".join(lines)


def noise_figure(results: Mapping[str, Any], path: Path) -> None:
    """Draw the error that each choice is safe from, beside what errors did to relearning."""
    choices, (clean, *rows) = results["choices"][:SHOWN], results["relearned"]
    with panels(path, 3, height=max(4.0, 1.2 + 0.2 * len(choices))) as (safe, changed, reward):
        safe.plot([each["safe_error"] for each in choices], range(len(choices)), "ko")
        safe.set_yticks(range(len(choices)), map(_label, choices), fontsize=8)
        safe.set(title="Error that a choice is safe from", xlabel="δ")
        safe.set_xlim(left=0)
        safe.grid(axis="y", alpha=0.3)
        for axes, key in ((changed, "changed"), (reward, "reward")):
            for kind in dict.fromkeys(row["kind"] for row in rows):
                own = [row for row in rows if row["kind"] == kind]
                axes.errorbar(
                    [row["error"] for row in own],
                    [row[key]["mean"] for row in own],
                    [row[key]["interval"] or 0.0 for row in own],
                    fmt="o-",
                    capsize=2,
                    label=kind,
                )
            axes.set(xlabel="δ", xscale="log")
            axes.xaxis.set_major_formatter("{x:g}")
            axes.xaxis.set_minor_formatter("")
        changed.set(title="Share of choices changed", ylim=(0, 1))
        reward.axhline(clean["reward"]["mean"], color="gray", linestyle="--", label="no error")
        reward.set_title("True reward")
        reward.legend()


def _label(choice: Mapping[str, Any]) -> str:
    return f"{choice['behavior']} ({choice['state']}): {choice['choice']}"
