"""The dynamic window approach (Fox, Burgard and Thrun, 1997) in the mobile robot's twin.

It gets the same scan as the behaviors, and aims at the same point of the same path. Of the commands
that it can reach in a quarter of a second, it takes the best from which it can still halt.
"""

import math

import numpy as np

from hbrl.subsumption.episode import world_stream

SPEEDS, TURNS, STEPS, WINDOW = 5, 11, 8, 0.25
STANDING = 1.0
"""The cost of doing nothing, without which it would stay before an obstacle for good."""


def command(xs, ys, o, options, c):
    horizon, margin, room_weight, speed_weight = options
    best, chosen = -math.inf, (0.0, c.max_turn * math.copysign(0.7, -o.nearest_bearing))
    for i in range(SPEEDS):
        speed = o.speed + c.max_acceleration * WINDOW * (2 * i / (SPEEDS - 1) - 1)
        speed = min(max(speed, 0.0), c.max_speed)
        for j in range(TURNS):
            turn = o.turn + c.max_turn_acceleration * WINDOW * (2 * j / (TURNS - 1) - 1)
            turn = min(max(turn, -c.max_turn), c.max_turn)
            x = y = 0.0
            least, dt = math.inf, horizon / STEPS
            for step in range(STEPS):
                x += speed * dt * math.cos(turn * dt * (step + 0.5))
                y += speed * dt * math.sin(turn * dt * (step + 0.5))
                for ray in range(len(xs)):
                    least = min(least, (xs[ray] - x) ** 2 + (ys[ray] - y) ** 2)
            room = math.sqrt(least) - c.radius
            if speed and room < min(margin, o.clearance - 0.02):
                continue
            off = abs(o.path_bearing - turn * horizon / 2) / math.pi
            off += STANDING * (speed == 0.0 and abs(turn) < 0.3)
            value = room_weight * min(room, 0.3) + speed_weight * speed / c.max_speed - off
            if value > best:
                best, chosen = value, (speed, turn)
    return chosen


def runner(task):
    """Make `run(options, seed, first, count, c)`, for each episode's reward and collisions."""
    reset, observe, step, reward = task.reset, task.observe, task.step, task.reward

    def run(options, seed, first, count, c):
        totals, commands = np.zeros((count, 2)), np.zeros((1, 2))
        for episode in range(count):
            random = world_stream(seed, first + episode)
            state = reset(random, c)
            for tick in range(c.ticks):
                before = observe(state, 0, c)
                told = command(state[0]["xs"], state[0]["ys"], before, options, c)
                commands[0, 0], commands[0, 1] = told
                step(state, commands, random, c)
                after = observe(state, 0, c)
                totals[episode, 0] += reward(before, told, after, tick + 1, c)
                totals[episode, 1] += after.contact > before.contact
        return totals

    return task.runnable(run)
