"""Lives on the trails in JAX, with jit, vmap and scan: a peer for benchmarks/trails.py.

All units of a phase share one matrix, and each phase's random numbers are drawn in one call.
"""

from functools import partial

import jax
import jax.numpy as jnp

SIZE, COLOURS, INPUTS, TRAILS = 500, 3, 48, 2
AHEAD = jnp.repeat(jnp.array([25.0, 35, 45, 55]), 4)
LEFT = jnp.tile(jnp.array([-15.0, -5, 5, 15]), 4)


def random_pose(key):
    u = jax.random.uniform(key, (3,))
    return 20 + 460 * u[0], 20 + 460 * u[1], 2 * jnp.pi * u[2]


def sense(floor, pose):
    """`floor` has a frame of background, which clipped indices land on."""
    x, y, heading = pose
    c, s = jnp.cos(heading), jnp.sin(heading)
    column = jnp.clip(x + AHEAD * c - LEFT * s + 1, 0, SIZE + 1).astype(int)
    row = jnp.clip(y + AHEAD * s + LEFT * c + 1, 0, SIZE + 1).astype(int)
    return jax.nn.one_hot(floor[row, column], COLOURS).ravel()


def move(pose, action):
    x, y, heading = pose
    heading = (heading + (action[0] - 0.5) * jnp.pi / 3) % (2 * jnp.pi)
    x = jnp.clip(x + 10 * action[1] * jnp.cos(heading), 20, SIZE - 20)
    y = jnp.clip(y + 10 * action[1] * jnp.sin(heading), 20, SIZE - 20)
    return x, y, heading


def touches(pose, target):
    x, y, heading = pose
    c, s, dx, dy = jnp.cos(heading), jnp.sin(heading), target[0] - x, target[1] - y
    return (dx * c + dy * s - 60) ** 2 + (jnp.abs(dy * c - dx * s) - 20) ** 2 <= 30**2


def childhood(floor, cycles, genes, key):
    """Rows of w: the evaluator, then the actor's two units."""

    def cycle(state, noise):
        w, pose, last_x, last_v, last_slopes, last_speed = state
        x = sense(floor, pose)
        out = jax.nn.sigmoid(w @ x)
        action = jnp.clip(out[1:] + noise, 0, 1)
        surprise = jax.nn.sigmoid(genes @ x) * last_speed + 10 * (0.9 * out[0] - last_v)
        w += jnp.outer(0.1 * surprise * last_slopes, last_x)
        slopes = out * (1 - out) * jnp.append(1.0, action - out[1:])
        return (w, move(pose, action), x, out[0], slopes, action[1]), None

    pose_key, noise_key = jax.random.split(key)
    start = jnp.zeros((3, INPUTS)), random_pose(pose_key), jnp.zeros(INPUTS), 0.0, jnp.zeros(3), 0.0
    state, _ = jax.lax.scan(cycle, start, 0.3 * jax.random.normal(noise_key, (cycles, 2)))
    return state[0][1:]


def adulthood(floor, cycles, frozen, pose, turn):
    """Rows of w: the evaluator, the macro actor's three units, then the trainable actor's two."""
    line, key = turn

    def cycle(state, draws):
        w, pose, target, last_x, last_v, last_slopes = state
        noise, (pick, place) = draws
        x = sense(floor, pose)
        out = jax.nn.sigmoid(w @ x)
        totals = jnp.cumsum(out[1:4])
        k = jnp.sum(totals[:-1] <= pick * totals[-1])
        explored = jnp.clip(out[4:] + noise, 0, 1)
        action = jnp.vstack([jax.nn.sigmoid(frozen @ x), explored])[k]
        reward = touches(pose, target)
        target = jnp.where(reward, line[(place * len(line)).astype(int)], target)
        w += jnp.outer(0.1 * (reward + 10 * (0.9 * out[0] - last_v)) * last_slopes, last_x)
        errors = jnp.hstack([1.0, jax.nn.one_hot(k, 3), (k == TRAILS) * (explored - out[4:])])
        return (w, move(pose, action), target, x, out[0], out * (1 - out) * errors), reward

    keys = jax.random.split(key, 3)
    draws = 0.3 * jax.random.normal(keys[0], (cycles, 2)), jax.random.uniform(keys[1], (cycles, 2))
    target = jax.random.choice(keys[2], line)
    start = jnp.zeros((6, INPUTS)), pose, target, jnp.zeros(INPUTS), 0.0, jnp.zeros(6)
    state, rewards = jax.lax.scan(cycle, start, draws)
    return state[1], rewards[-(cycles // 4) :].sum()


@partial(jax.jit, static_argnums=(3, 4, 5))
def live(floor, lines, genes, child_cycles, adult_cycles, lives):
    """Return each life's fitness."""
    floor = jnp.pad(floor, 1)

    def life(key):
        keys = jax.random.split(key, 1 + 2 * TRAILS)
        frozen = jax.vmap(partial(childhood, floor, child_cycles))(genes, keys[1 : 1 + TRAILS])
        turns = partial(adulthood, floor, adult_cycles, frozen)
        _, reached = jax.lax.scan(turns, random_pose(keys[0]), (lines, keys[1 + TRAILS :]))
        return reached.mean() / (adult_cycles // 4 * 0.02)

    return jax.vmap(life)(jax.random.split(jax.random.key(0), lives))
