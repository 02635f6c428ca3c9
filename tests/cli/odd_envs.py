"""A user's own Gymnasium tasks, well and badly behaved. Name them `tests.cli.odd_envs:Id`."""

import os
import time
from pathlib import Path

import gymnasium as gym
import numpy as np
import psutil


class Corridor(gym.Env):
    """Step right three times running to win 1; a step left starts over. It ends after 8 steps."""

    observation_space = gym.spaces.Box(0, 3, (1,))
    action_space = gym.spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.position = self.time = 0
        self.goal = int(self.np_random.integers(2))
        return self.observe(), {}

    def step(self, action):
        self.position = self.position + 1 if action == self.wanted() else 0
        self.time += 1
        won = self.position == 3
        return self.observe(), float(won), won, self.time == 8, {}

    def wanted(self):
        return 1

    def observe(self):
        return np.array([self.position], np.float32)


class Signpost(Corridor):
    """Each step's direction follows from a sign and the position, in a nested observation."""

    observation_space = gym.spaces.Dict(
        sign=gym.spaces.Discrete(2), metres=gym.spaces.Box(5000, 8000, (1,), np.float64)
    )

    def wanted(self):
        return (self.goal + self.position) % 2

    def observe(self):
        return {"sign": self.goal, "metres": np.array([5000.0 + 1000 * self.position])}


class Beacon(Corridor):
    """The direction is the side of a picture on which a light shines."""

    observation_space = gym.spaces.Box(0, 255, (20, 20, 3), np.uint8)

    def wanted(self):
        return self.goal

    def observe(self):
        picture = np.zeros((20, 20, 3), np.uint8)
        picture[4 * self.position :][:6, 10 * self.goal :][:, :10, 0] = 255
        return picture


class Dial(gym.Env):
    """Set two dials, far from zero, to what the signs ask for. The score comes a step later."""

    observation_space = gym.spaces.Box(-1, 1, (3,))
    action_space = gym.spaces.Box(
        np.float64([[10], [-500]]), np.float64([[20], [-100]]), dtype=float
    )

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.signs, self.miss = self.np_random.choice([-0.5, 0.5], 2), None
        return np.float32([*self.signs, 0]), {}

    def step(self, action):
        assert action in self.action_space
        if self.miss is not None:
            return np.zeros(3, np.float32), -self.miss, True, False, {"score": self.miss < 0.4}
        self.miss = abs((action[:, 0] - [15, -300]) / [5, 200] - self.signs).sum()
        return np.float32([0, 0, self.miss / 3]), 0.0, False, False, {"score": 0}


class Unbounded(Corridor):
    action_space = gym.spaces.Box(-np.inf, np.inf, (1,))


class Unrepeatable(Corridor):
    def observe(self):
        return np.array([self.position + os.urandom(4)[0] / 1e3 + os.urandom(1)[0] / 1e6], "f")


class Spoils(Corridor):
    """One copy's observations turn NaN after 40 steps."""

    steps = 0

    def observe(self):
        self.steps += 1
        return super().observe() * (np.nan if self.steps > 40 else 1)


class Breaks(Corridor):
    def step(self, action):
        raise ZeroDivisionError("a bug in the env")


class Endless(Corridor):
    def step(self, action):
        return self.observe(), 1.0, False, False, {}


class Superstitious(Corridor):
    """Draws from NumPy's global stream, as many hand-written envs do."""

    def wanted(self):
        return int(np.random.random() < 0.8)  # noqa: NPY002


class Holds(Corridor):
    """With HOLD="A B", a search's process that has saved trial A waits there until B has begun."""

    def reset(self, *, seed=None, options=None):
        held, _, awaited = os.environ.get("HOLD", "").partition(" ")
        if (
            held
            and any(Path().glob(f"outputs/sweeps/*/{held}/*/checkpoints/last.pt"))
            and any(held in file.path for file in psutil.Process().open_files())
        ):
            Path("holding").touch()
            while not any(Path().glob(f"outputs/sweeps/*/{awaited}")):
                time.sleep(0.01)
        return super().reset(seed=seed, options=options)


for task in (Corridor, Dial, *Corridor.__subclasses__()):
    gym.register(f"{task.__name__}-v0", task)
