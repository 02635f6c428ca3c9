import gymnasium as gym
import numpy as np

from rlx.preprocess import FrameStep


class Catch(gym.Env):
    """Move the paddle under the falling ball."""

    events = ("caught", "missed")
    action_space = gym.spaces.Discrete(3)

    def __init__(self, size: int):
        self.size = size
        self.observation_space = gym.spaces.Box(0, size, (3,))

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.state = np.array([self.np_random.integers(self.size), 0, self.size // 2], np.float32)
        return self.state.copy(), {}

    def step(self, action):
        ball, height, paddle = self.state
        self.state[1:] = height + 1, np.clip(paddle + action - 1, 0, self.size - 1)
        landed = height + 1 == self.size
        caught = landed and ball == self.state[2]
        info = {
            "score": float(caught),
            "events": {"caught": caught, "missed": landed and not caught},
        }
        return self.state.copy(), float(caught), landed, False, info


class Offset(FrameStep):
    """How far the ball is to the paddle's right."""

    def fit(self, space):
        return gym.spaces.Box(-np.inf, np.inf, (1,))

    def __call__(self, frame, rng):
        return frame[:1] - frame[2:]
