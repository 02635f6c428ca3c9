"""Image augmentation of replay batches."""

from dataclasses import dataclass

import torch
from gymnasium.spaces import flatdim
from torch import Tensor

from rlx.agents.agent import Batch, Task
from rlx.envs.spaces import action_kind, describe, is_mirror
from rlx.errors import RlxError
from rlx.quantities import Natural

HEIGHT, WIDTH = 2, 3  # axes of [batch, time, height, width, *colours]


@dataclass(frozen=True)
class AugmentOptions:
    mirror: bool  # flip half of each batch left to right, and swap its actions
    shift: Natural  # move each picture by up to this many pixels (Kostrikov et al., 2021)


class Augment:
    def __init__(self, options: AugmentOptions, task: Task) -> None:
        self.shift = options.shift
        self.swap = None
        if options.mirror and (mirrored := task.mirrored_actions()) is not None:
            self.swap = torch.tensor(_checked_swap(list(mirrored), task), device=task.device)
        if (options.mirror or options.shift) and len(task.observation_space.shape) < 3:
            raise RlxError(
                f"agent.augment needs pictures, but gets {describe(task.observation_space)}. "
                "Set agent.augment.mirror=false and agent.augment.shift=0."
            )

    def __call__(self, batch: Batch) -> Batch:
        if self.swap is not None:
            mirror(batch, self.swap)
        return batch._replace(states=shift(batch.states, self.shift)) if self.shift else batch


def _checked_swap(swap: list[int], task: Task) -> list[int]:
    actions = flatdim(task.action_space)
    if action_kind(task.action_space) == "continuous":
        if len(swap) != actions or not set(swap) <= {-1, 1}:
            raise RlxError(
                f"The env's mirrored_actions={tuple(swap)} must give a sign for each of its "
                f"{actions} continuous actions: (-1, 1) reverses the first of two."
            )
        return swap
    if not is_mirror(swap, actions):
        raise RlxError(
            f"The env's mirrored_actions={tuple(swap)} must give the mirror image of each action, "
            f"numbered 0 to {actions - 1}: (1, 0, 2) swaps the first two of three."
        )
    return swap


def mirror(batch: Batch, swap: Tensor) -> None:
    """Flip the batch's first half in place. Its order is random, so that is a random half."""
    size = len(batch.actions)
    for states in (batch.states[: size // 2], batch.states[size : size + size // 2]):
        states.copy_(states.flip(WIDTH))
    actions = batch.actions[: size // 2]
    actions.copy_(actions * swap if actions.is_floating_point() else swap[actions])


def shift(states: Tensor, reach: int) -> Tensor:
    """Move each state by its own random offset, repeating the edge pixels."""
    count, _, height, width = states.shape[:4]
    for axis, side in ((HEIGHT, height), (WIDTH, width)):
        edges = torch.arange(-reach, side + reach, device=states.device).clamp_(0, side - 1)
        states = states.index_select(axis, edges)
    crops = states.unfold(HEIGHT, height, 1).unfold(WIDTH, width, 1)
    crops = crops.movedim((-2, -1), (4, 5))  # [batch, time, down, across, height, width, *colours]
    down, across = torch.randint(2 * reach + 1, (2, count), device=states.device)
    return crops[torch.arange(count, device=states.device), :, down, across]
