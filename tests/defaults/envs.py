"""Envs as users write them, each with one habit that could spoil a result, and how to run them."""

import os
import random
import time
from pathlib import Path

import filelock
import gymnasium as gym
import numpy as np
import pytest
import torch
from gymnasium.spaces import Box, Dict, Discrete, Text

SILENT = ("eval.video_seconds=0", "wandb.mode=disabled")
HASTY = ("eval.episodes=4", "eval.times=1", *SILENT)
BRIEF = ("steps=80", "network.hidden=[16]", *HASTY)
"""For any agent, where it need not learn."""
LEARNER = ("network.hidden=[32]", "agent.lr=1e-2", "agent.gamma=0.3", "agent.batch_size=32")
DQN = (*LEARNER, "agent.n_step=1", "agent.warmup=80", "agent.steps_per_update=4")
ENOUGH = (*DQN, "steps=640", "eval.episodes=20", "eval.times=2", *SILENT)
"""With these DQN masters Parrot."""
SEARCH = ("-m", "sweep=optuna", "sweep.confirm_seeds=0", "sweep.prune=false", "reward.scale=1")
PERFECT = 5


def task(name, **kwargs):
    """The overrides that choose one of these envs."""
    given = (f"+env.kwargs.{key}={value}" for key, value in kwargs.items())
    return "env=gym", f"env.id={__name__}:{name}-v0", *given


def family(names, cases, quick=1, **options):
    """Parametrizes a test. The first `quick` cases always run, and their relatives are slow."""
    values = [case if isinstance(names, tuple) else [case] for case in cases]
    slow = [pytest.param(*case, marks=pytest.mark.slow) for case in values[quick:]]
    return pytest.mark.parametrize(names, [*list(cases)[:quick], *slow], **options)


class Parrot(gym.Env):
    """Name the lit lamp of three, five times. The best score is 5, and chance gets a third."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": 4}  # noqa: RUF012
    observation_space = Box(0, 1, (3,))
    action_space = Discrete(3)

    def __init__(self, rounds=PERFECT, render_mode=None):
        self.rounds, self.render_mode = rounds, render_mode

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.round, self.lamp = 0, self.light()
        return self.observe(), {}

    def step(self, action):
        reward = self.pay(action)
        self.round += 1
        self.lamp = self.light()
        return self.observe(), reward, self.round >= self.rounds, False, {}

    def light(self):
        return int(self.np_random.integers(3))

    def pay(self, action):
        return float(action == self.lamp)

    def observe(self):
        return np.float32(np.arange(3) == self.lamp)

    def render(self):
        picture = np.zeros((18, 18, 3), np.uint8)
        picture[6 * self.lamp :][:6] = 255
        return picture


class Ledger(Parrot):
    """A table as large as a small picture: the lamps are in its first row, and the rest is sums."""

    observation_space = Box(-np.inf, np.inf, (16, 18))

    def observe(self):
        table = np.full((16, 18), 40_000, np.float32)
        table[0, :3] = super().observe()
        table[1, :3] += self.np_random.normal(0, 500, 3)
        return table


class FloatPicture(Parrot):
    def __init__(self, white):
        super().__init__()
        self.white = white
        self.observation_space = Box(0, white, (18, 18, 3), np.float32)

    def observe(self):
        return np.float32(self.render() / 255 * self.white)


class FloatsAsBytes(Parrot):
    observation_space = Box(0, 255, (18, 18, 3), np.uint8)

    def observe(self):
        return self.render() / 256


class Switches(Parrot):
    observation_space = Box(0, 1, (3, 3), bool)

    def observe(self):
        return np.diag(np.arange(3) == self.lamp)


class Briefed(Parrot):
    observation_space = Dict(lamps=Parrot.observation_space, briefing=Text(20))

    def observe(self):
        return {"lamps": super().observe(), "briefing": "name the lit lamp"}


class Boxed(Parrot):
    """Its reward comes in an array or a tensor."""

    def __init__(self, library, shape):
        super().__init__()
        self.full, self.shape = {"numpy": np, "torch": torch}[library].full, tuple(shape)

    def pay(self, action):
        return self.full(self.shape, super().pay(action))


class FourValues(Parrot):
    def step(self, action):
        observation, reward, done, _, info = super().step(action)
        return observation, reward, done, info


class BareReset(FourValues):
    def reset(self):
        return super().reset()[0]


class Licensed(Parrot):
    """A second copy cannot open while the first is."""

    def __init__(self, render_mode=None):
        super().__init__(render_mode=render_mode)
        self.licence = filelock.FileLock("licence", blocking=False)
        self.licence.acquire()

    def close(self):
        self.licence.release()


class Telepathic(Parrot):
    """All copies play one game, as clients of one server would."""

    server = Parrot()

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return self.server.reset(seed=seed)

    def step(self, action):
        return self.server.step(action)


class Treadmill(Parrot):
    """Never ends, and pays 1 a step, so a score is the episode's length."""

    def __init__(self):
        super().__init__(rounds=np.inf)

    def pay(self, action):
        assert self.round < 3000, "the episode was not cut"
        return 1.0


class Dice(Parrot):
    """Draws its rewards from a global stream."""

    def __init__(self, stream):
        super().__init__()
        self.stream = stream

    def pay(self, action):
        draw = {"random": random.random, "numpy": np.random.rand, "torch": lambda: torch.rand(())}
        return float(draw[self.stream]())


class Windfall(Parrot):
    """Each copy pays millionths for its first 40 steps. The score counts the right answers."""

    def __init__(self, analog=False):
        super().__init__()
        self.analog, self.age = analog, 0
        if analog:
            self.action_space = Box(-1, 1, (1,))

    def step(self, action):
        self.age += 1
        miss = abs(action[0] - 0.7 * (self.lamp - 1)) if self.analog else action != self.lamp
        self.right = (self.right if self.round else 0) + int(miss < 0.35)
        observation, _, *ends, _ = super().step(0)
        reward = (1 - float(miss)) * (1 if self.age > 40 else 1e-6)
        return observation, reward, *ends, {"score": self.right}


class Contrary(Parrot):
    """The score counts the wrong answers, so the best policy is an early one."""

    def step(self, action):
        self.wrong = (self.wrong if self.round else 0) + int(action != self.lamp)
        return *super().step(action)[:4], {"score": self.wrong}


class Unlucky(Parrot):
    """Once `arm` has been called, a step of one of the copies pays what the mishap returns."""

    steps_left = 0
    mishap = None

    @classmethod
    def arm(cls, monkeypatch, steps, mishap):
        monkeypatch.setattr(cls, "steps_left", steps)
        monkeypatch.setattr(cls, "mishap", mishap)

    def pay(self, action):
        Unlucky.steps_left -= 1
        return Unlucky.mishap() if Unlucky.steps_left == 0 else super().pay(action)


class Hangs(Parrot):
    """Stalls once training is under way, and leaves a file to say so."""

    age = 0

    def pay(self, action):
        self.age += 1
        if self.age > 200:
            Path("hanging").touch()
            time.sleep(600)
        return super().pay(action)


class Unscored(Parrot):
    """Its score is not a number: always, or only while a search is at the given trial."""

    def __init__(self, score, trial=None):
        super().__init__()
        self.score, self.trial = float(score), trial

    def step(self, action):
        latest = max((path.name for path in Path().glob("search/trial-*")), default=None)
        return *super().step(action)[:4], {"score": self.score if latest == self.trial else 1.0}


class Guarded(Parrot):
    """Opens only if each argument holds the environment variable of that name."""

    def __init__(self, **passwords):
        super().__init__()
        for name, password in passwords.items():
            assert os.environ.get(name, "") in str(password) and "$" not in str(password), name


class Raffle(gym.Env):
    """One step, whose action is of no use: the ticket decides, from `low` to `high`."""

    observation_space = Box(0, 1, (1,))
    action_space = Discrete(2)

    def __init__(self, low=0, high=1, tickets=10**6, shown=True):
        self.low, self.high, self.tickets, self.shown = low, high, tickets, shown

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.ticket = self.np_random.integers(self.tickets) / max(self.tickets - 1, 1)
        return np.float32([self.ticket * self.shown]), {}

    def step(self, action):
        prize = self.low + (self.high - self.low) * self.ticket
        return np.zeros(1, np.float32), prize, True, False, {}


class Summit(gym.Env):
    """Climb from one corner of a field to the other. All that comes before is a tiny toll."""

    SIDE = 12
    observation_space = Box(0, 1, (2,))
    action_space = Discrete(4)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.cell, self.moves = [0, 0], 0
        return np.zeros(2, np.float32), {}

    def step(self, action):
        back, axis = divmod(int(action), 2)
        self.cell[axis] = min(max(self.cell[axis] + (-1 if back else 1), 0), self.SIDE - 1)
        self.moves += 1
        top = min(self.cell) == self.SIDE - 1
        observation = np.float32(self.cell) / (self.SIDE - 1)
        return observation, 100.0 if top else -0.001, top, self.moves == 100, {}


def normalised_observations():
    return gym.wrappers.NormalizeObservation(Parrot())


def normalised_rewards(recorded):
    env = gym.wrappers.RecordEpisodeStatistics(Parrot()) if recorded else Parrot()
    return gym.wrappers.NormalizeReward(env)


for maker in (Parrot, *Parrot.__subclasses__(), BareReset, Raffle, Summit):
    gym.register(f"{maker.__name__}-v0", maker)
gym.register("NormalisedObservations-v0", normalised_observations)
gym.register("NormalisedRewards-v0", normalised_rewards)
