"""Grow skills with the default settings on several tasks, and set three peers beside them.

    python benchmarks/studies/skills.py FOLDER [ROW[:SEEDS]...]

Each run is kept in FOLDER, so that a second call goes on where the first stopped. Every score is
the mean reward of fresh episodes, and every time is that of one core.
"""

import json
import math
import shutil
import sys
import time
from functools import partial
from pathlib import Path

import numpy as np

import hbrl
from hbrl.macro.lives import SURVEY_TICKS, Individual, Lives, controller_of
from hbrl.macro.skills import with_skills
from hbrl.runs.macro.evolution import COMPILED, OFFSPRING

CHECKOUT = Path(__file__).resolve().parents[2]
FORAGER = CHECKOUT / "examples/forager"
BARE = str(FORAGER / "no_behaviors.py")
TEST_EPISODES = 1000
PPO_STEPS = 1_000_000


def default_steps():
    """Return the ticks of a default evolution, its survey included."""
    population, generations, childhood, adulthood = COMPILED.values()
    parents = math.ceil(population / OFFSPRING)
    first = population * (2 * childhood + adulthood)
    later = population * adulthood + (population - parents) * childhood
    return SURVEY_TICKS + first + (generations - 2) * later + parents * OFFSPRING * adulthood


def grown(task, out, seed, **settings):
    policy = hbrl.train("reinforcers", task=task, seed=seed, workers=1, out=out, **settings)
    return policy.summary["scores"]["learned"]


def gymnasium(name, out, seed):
    file = out.parent / f"{name.partition('-')[0].lower()}.py"
    file.write_text(f"import hbrl\n\nTASK = hbrl.gym_task({name!r})\n")
    return grown(file, out, seed)


def among_behaviors(out, seed):
    """Put the skills of the bare forager's run of this seed into the full forager, and train."""
    file = out.with_suffix(".py")
    shutil.copy(FORAGER / "forager.py", out.parent)
    file.write_text((FORAGER / "with_skills.py").read_text().replace("grown.yaml", f"bare-{seed}"))
    policy = hbrl.train(file, seed=seed, workers=1, out=out)
    listed = policy.summary["scores"]["hand_design"]["reward"]
    return {"reward": policy.evaluate(seed=seed)["reward"], "as listed": listed}


def no_childhood(_out, seed):
    """Let one actor-critic learn from the task's reward alone, as an adult with no skills must."""
    lives = Lives(task := with_skills(hbrl.load_task(BARE), [], 1))
    survey, features, fields = lives.survey(SURVEY_TICKS, seed), len(task.feature_names), 2
    individual = Individual.blank(1, features, fields)
    individual.reinforcers[0, 2 * features + fields] = 1.0
    lives.childhood(survey, individual, [0], default_steps(), seed)
    episodes = lives.frozen(controller_of(task, survey, individual), TEST_EPISODES, 2**40)
    return {"reward": np.mean([lives.experience.rewards.sum() for _ in episodes])}


def network(_out, seed):
    from peers import learners_cma

    task = hbrl.load_task(str(FORAGER / "forager.py")).configured({"drain": 0.0, "idling": 0.0})
    _, score = learners_cma.learn(default_steps() // task.constants.ticks, task, seed)
    return {"reward": score(TEST_EPISODES, seed)[0].mean()}


def ppo(_out, seed):
    from peers import learners_ppo

    _, score = learners_ppo.learn(PPO_STEPS, hbrl.load_task(BARE), seed)
    return {"reward": score(100, seed)[0].mean()}


ROWS = {
    "bare": partial(grown, BARE),
    "no-childhood": no_childhood,
    "network": network,
    "ppo": ppo,
    "forager": partial(grown, FORAGER / "forager.py"),
    "among-behaviors": among_behaviors,
    "mobile": partial(grown, CHECKOUT / "config/tasks/patrol.py"),
    "lifting": partial(grown, "lifting"),
    "mountain-car": partial(gymnasium, "MountainCar-v0"),
    "acrobot": partial(gymnasium, "Acrobot-v1"),
    "pendulum": partial(gymnasium, "Pendulum-v1"),
}


def result(folder, row, seed):
    out, kept = folder / f"{row}-{seed}", folder / f"{row}-{seed}.json"
    if not kept.exists():
        shutil.rmtree(out, ignore_errors=True)
        began = time.process_time()
        scores = ROWS[row](out, seed)
        kept.write_text(json.dumps(scores | {"seconds": time.process_time() - began}))
    return json.loads(kept.read_text())


def main(folder, *rows):
    Path(folder).mkdir(exist_ok=True)
    print(f"A default evolution takes {default_steps():,} steps.")
    for row, _, seeds in (each.partition(":") for each in rows or ROWS):
        results = [result(Path(folder).resolve(), row, seed) for seed in range(int(seeds or 10))]
        for key in results[0]:
            values = " ".join(f"{each:.2f}" for each in sorted(x[key] for x in results))
            print(f"{row}, {key}: {values}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
