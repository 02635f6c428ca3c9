"""Any desktop game as an env, known only by its pixels and its keys."""

import functools
from collections.abc import Iterator
from contextlib import contextmanager
from time import perf_counter

import gymnasium as gym
import numpy as np

from rlx.envs.batch import Indices, LiveEnv, Outcome
from rlx.envs.spaces import is_mirror
from rlx.errors import RlxError, suggest
from rlx.screen import spec
from rlx.screen.capture import Stillness
from rlx.screen.detectors import Grab, make_detector, make_event
from rlx.screen.keys import chord
from rlx.screen.pacing import Pacer
from rlx.screen.region import Box
from rlx.screen.restart import Restarter
from rlx.screen.session import Session

OWN_EVENTS = ("reward", "alive", "crash", "paused", "press")
POLL_SECONDS = 0.04
"""Between looks for the game-over screen. The last one keeps half of this clear of the tick."""


class ScreenEnv(LiveEnv):
    """Its arguments are the sections of the game's YAML file; docs/own-game.md describes them."""

    views = ("description", "restart", "safety")
    adjustable = (*views, "window", "launch", "game_over", "controls.rate", "controls.tap_seconds")

    def __init__(
        self,
        window: spec.Window,
        controls: spec.Controls,
        game_over: spec.Sign,
        restart: spec.Restart,
        launch: spec.Launch | None = None,
        episode: spec.Episode | None = None,
        events: dict[str, spec.Sign] | None = None,
        safety: spec.Safety | None = None,
        description: str | None = None,
    ) -> None:
        self.window, self.controls, self.game_over = window, controls, game_over
        self.restart, self.launch = restart, launch
        self.episode, self.safety = episode or spec.Episode(), safety or spec.Safety()
        self.signs = events or {}
        self.events = (*OWN_EVENTS, *self.signs)
        self._actions = [chord(action) for action in controls.actions]
        self._held = controls.held_keys
        self._check()

        typical = window.region.inside(Box(0, 0, *window.size))
        self.observation_space = gym.spaces.Box(
            0, 255, (typical.height, typical.width, 3), np.uint8
        )
        self.action_space = gym.spaces.Discrete(len(self._actions))
        self.mirrored_actions = controls.mirrored_actions
        self.action_names = tuple(action or "none" for action in controls.actions)
        self.description = description or f"'{window.title}', through the screen and the keyboard"
        self.steps_per_second = controls.rate
        self._score_weights = np.array([self.episode.score.get(name, 0) for name in self.events])
        self._pacer = Pacer(controls.rate)
        self._dropped = 0
        self._session: Session | None = None

    def _check(self) -> None:
        mirror, actions = self.controls.mirrored_actions, len(self._actions)
        if mirror is not None and not is_mirror(mirror, actions):
            raise RlxError(
                f"env.controls.mirrored_actions={list(mirror)} must give each of the "
                f"{actions} actions its mirror image, as [1, 0, 2] does for left, right, stay."
            )
        if self.game_over.detector == "change":
            raise RlxError(
                "env.game_over.detector=change is for events. Use histogram or template."
            )
        for name in self.signs.keys() & {*OWN_EVENTS, "game_over", "region"}:
            raise RlxError(f"env.events.{name} has a name that rlx uses itself. Choose another.")
        for name in self.episode.score.keys() - set(self.events):
            raise RlxError(
                f"env.episode.score.{name} is not an event. {suggest(name, self.events)}"
            )
        restart = self.restart
        script = (*restart.keys, *(restart.while_running or ()), *restart.while_still)
        pressed = [*self._actions, *(chord(item) for item in script if isinstance(item, str))]
        if any(set(chord(self.safety.stop_key)) <= set(keys) for keys in pressed):
            raise RlxError(
                f"An action or a restart presses env.safety.stop_key={self.safety.stop_key}. "
                "Choose another."
            )

    def unused_settings(self) -> dict[str, str]:
        signs = {"game_over": self.game_over} | {f"events.{n}": s for n, s in self.signs.items()}
        return {
            f"{name}.{setting}": "only detector=template reads it"
            for name, sign in signs.items()
            for setting in ("slack", "also_inverted")
            if sign.detector != "template"
        }

    @property
    def session(self) -> Session:
        """The open game. The first use opens it, in the thread that will play it."""
        if self._session is None:
            self._session = Session(
                self.window,
                self.launch,
                self.safety,
                self.controls.tap_seconds,
                lambda: self.while_waiting(),  # looked up each time, since callers replace it
            )
        return self._session

    def require_references(self) -> None:
        """Raise unless every screen to be recognised has been recorded. Touches no display."""
        self._ending = make_detector(self.game_over, "env.game_over")
        self._watched = [make_event(sign, f"env.events.{n}") for n, sign in self.signs.items()]

    def resize(self, copies: int) -> None:
        if copies != 1:
            raise RlxError(f"A live game is played one at a time, not {copies}.")

    def reset(self, indices: Indices, seeds: np.ndarray) -> None:
        self.require_references()
        frozen_seconds = self.safety.frozen_seconds
        self.release()
        with self._releasing_on_error():
            Restarter(
                self.session, self.restart, self._ending, self.window.region, frozen_seconds
            ).fresh_game()
            self._count_events(self._capture())  # what shows already has not happened
        self._pacer.start(self._captured)
        self._stillness = Stillness(frozen_seconds)
        self._began = self.session.clock()
        self._steps, self._score = 0, 0.0

    def step(self, indices: Indices, actions: np.ndarray) -> Outcome:
        session, pacer = self.session, self._pacer
        paused_before = session.paused_seconds
        with self._releasing_on_error():
            stalled = crashed = False
            if session.press(self._actions[actions[0]], self._held):
                stalled = pacer.acted(self._captured, perf_counter()) > pacer.period
                self._stillness.seconds(self._frame, session.clock())
                crashed = self._watch_until(pacer.tick)
            while True:
                grab = self._capture()
                crashed = crashed or self._ending.sees(grab)
                seen = self._count_events(grab)
                if session.keep_focus():  # or those pixels may have been another window's
                    break
                crashed = False

        unwatched = session.paused_seconds > paused_before
        if unwatched:
            pacer.start(self._captured)
        paused = unwatched or stalled or self._captured - pacer.tick > pacer.period
        self._dropped += paused
        playing = not (crashed or unwatched)
        alive = playing and session.clock() - self._began >= self.episode.reward_after
        # A game-over screen changes every region, so its step has no screen events.
        own = alive, alive, crashed, paused, bool(self._actions[actions[0]])
        events = np.array([*own, *(playing and s for s in seen)], float)
        self._steps += 1
        self._score += events @ self._score_weights
        truncated = not crashed and self._steps >= (self.episode.max_steps or np.inf)
        if crashed or truncated:
            self.release()
        return Outcome(
            events[None], np.array([crashed]), np.array([truncated]), np.array([self._score])
        )

    def _watch_until(self, tick: float) -> bool:
        """Wait for the tick or through a pause. True as soon as the game is over."""
        session = self.session
        while (look := perf_counter() + POLL_SECONDS) < tick - POLL_SECONDS / 2:
            if not session.wait_until(look):
                return False
            if self._ending.sees(session.grab):
                return session.keep_focus()
        session.wait_until(tick)
        return False

    def _capture(self) -> Grab:
        """Take the observation. Detectors that watch the same region get it again for free."""
        grab = functools.cache(self.session.grab)
        self._captured = perf_counter()
        self._frame = grab(self.window.region)
        return grab

    def _count_events(self, grab: Grab) -> list[bool]:
        return [event.happened(grab) for event in self._watched]

    @contextmanager
    def _releasing_on_error(self) -> Iterator[None]:
        try:
            yield
        except BaseException:
            self.release()
            raise

    def observe(self, indices: Indices) -> list[np.ndarray]:
        return [self._frame]

    def render(self, index: int) -> np.ndarray:
        return self._frame

    def release(self) -> None:
        if self._session is not None:
            self._session.release()

    def timing(self) -> dict[str, float]:
        return self._pacer.timing() | {"dropped_steps": self._dropped}

    def close(self) -> None:
        session, self._session = self._session, None
        if session is not None:
            session.close()
