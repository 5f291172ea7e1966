"""Write an input of some size: `python -m timing.inputs KIND SIZE PATH`."""

import json
import math
import sys
from pathlib import Path

from PIL import Image, ImageDraw

COLOURS = [(0, 200, 0), (255, 0, 0), (255, 255, 0), (255, 0, 255), (0, 255, 255), (255, 140, 0)]
COLOURS += [(255, 255, 255), (0, 0, 0)]

CROWD = '''"""Lifts with COUNT behaviors that each have a table, and act in a band of heights."""

from dataclasses import replace

import hbrl

LIFTING = hbrl.load_task("lifting")


def banded(number):
    low, speed = 2.0 + 0.618 * number % 1.0, 1.0 - 0.382 * number % 1.5

    def rule(o, c):
        return speed if low < o.height < low + 0.6 else None

    actions = {"go": lambda o, c: speed}
    table = hbrl.Table(lambda o, c: int(o.height > low), ["low", "high"], actions)
    return hbrl.Behavior(f"band_{number}", rule, table)


bands = tuple(map(banded, range(COUNT)))
TASK = replace(LIFTING, behaviors=bands, hand_design=[each.name for each in bands])
'''


def behaviors(count, path):
    path.write_text(CROWD.replace("COUNT", str(count)))


NESTED = '''"""Lifts whose hand design is a policy within a policy, DEPTH levels down."""

from dataclasses import replace
from pathlib import Path

import hbrl


def high(o, c):
    return -0.1 if o.height > 3.0 + 0.01 * DEPTH else None


layers = [high, hbrl.hand_design(INNER).as_behavior("inner")]
TASK = replace(hbrl.load_task("lifting"), behaviors=layers, hand_design=["high", "inner"])
'''


def nested(depth, path):
    inner = '"lifting"'
    for level in range(1, depth + 1):
        file = path if level == depth else path.with_stem(f"{path.stem}_{level}")
        file.write_text(NESTED.replace("DEPTH", str(level)).replace("INNER", inner))
        inner = f'Path(__file__).parent / "{file.name}"'


def floor(pixels, path, trails=2):
    """Draw rings 30 wide that all cross, on a square of about this many pixels."""
    side = round(math.sqrt(pixels))
    image = Image.new("RGB", (side, side), "blue")
    for trail, colour in enumerate(COLOURS[:trails]):
        x, y = (side * (0.5 + 0.15 * f(math.tau * trail / trails)) for f in (math.cos, math.sin))
        box = [centre + reach * side for reach in (-0.3, 0.3) for centre in (x, y)]
        ImageDraw.Draw(image).ellipse(box, outline=colour, width=30)
    image.save(path)


def trails(count, path):
    floor(1_000_000, path, count)


def frame(pixels, path):
    """Draw a camera's 4:3 frame, whose top left 400 × 300 pixels show the paper's colours."""
    width = round(math.sqrt(pixels * 4 / 3))
    image = Image.new("RGB", (width, width * 3 // 4), "blue")
    for left, colour in zip((130, 260), COLOURS, strict=False):
        image.paste(colour, (left, 0, left + 130, image.height))
    image.save(path)


def mux(count, path):
    """Write a twist_mux file, and beside it the settings that learn the order of all its inputs."""
    topics = {
        f"input_{n}": {"topic": f"input_{n}", "timeout": 0.5, "priority": n + 1}
        for n in range(count)
    }
    path.write_text(json.dumps({"twist_mux": {"ros__parameters": {"topics": topics}}}))
    learning = {"task": "mux", "reorder": list(topics), "window": 0.1}
    learning |= {"hardware": {"reward_topic": "earned"}}
    path.with_suffix(".learning.yaml").write_text(json.dumps(learning))


def parameters(count, path):
    """Write a ROS parameter file for the arbiter, and for this many other nodes of 20 values."""
    nodes = {f"node_{n}": {f"value_{k}": k for k in range(20)} for n in range(count)}
    nodes["arbiter"] = {"push": 1.5}
    path.write_text(json.dumps({x: {"ros__parameters": y} for x, y in nodes.items()}))


def tables(entries, path):
    """Write a policy of `rings` with this many choices in its tables."""
    import hbrl

    behaviors = hbrl.load_task("rings").behaviors
    lines = ["task: rings", f"structure: {[each.name for each in behaviors]}", "tables:"]
    for each in behaviors:
        states = each.table.states[: entries // len(behaviors)]
        lines += [f"  {each.name}:", *(f"    {x}: {each.table.choices[1]}" for x in states)]
    path.write_text("\n".join([*lines, "format: 1"]))


if __name__ == "__main__":
    kind, size, path = sys.argv[1:]
    globals()[kind](int(size), Path(path))
