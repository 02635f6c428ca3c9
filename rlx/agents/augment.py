"""Image augmentation of replay batches."""

from dataclasses import dataclass

import torch
from gymnasium.spaces import flatdim
from torch import Tensor

from rlx.agents.agent import Agent, AgentSpec, Batch
from rlx.common.quantities import Natural
from rlx.envs.spaces import action_kind, describe, is_mirror
from rlx.errors import RlxError

HEIGHT, WIDTH = 2, 3  # axes of [batch, time, height, width, *colours]


@dataclass(frozen=True)
class AugmentOptions:
    mirror: bool  # flip half of each batch left to right, and swap its actions
    shift: Natural  # move each picture by up to this many pixels (Kostrikov et al., 2021)


class Augment:
    def __init__(self, options: AugmentOptions, agent: Agent) -> None:
        spec = agent.spec
        self.shift = options.shift
        self.swap = None
        if options.mirror and (mirrored := spec.mirrored_actions()) is not None:
            if agent.info_fields:
                raise RlxError(
                    f"rlx cannot know how {', '.join(agent.info_fields)} would look in a mirror. "
                    "Set agent.augment.mirror=false."
                )
            self.swap = torch.tensor(_checked_swap(list(mirrored), spec), device=spec.device)
        if (options.mirror or options.shift) and len(spec.observation_space.shape) < 3:
            raise RlxError(
                f"agent.augment needs pictures, but gets {describe(spec.observation_space)}. "
                "Set agent.augment.mirror=false and agent.augment.shift=0."
            )

    def __call__(self, batch: Batch) -> Batch:
        if self.swap is not None:
            mirror(batch, self.swap)
        if self.shift and (sequences := batch.sequences):
            states = shift(sequences.next_states.flatten(0, 1), self.shift)
            states = states.view_as(sequences.next_states)
            batch = batch._replace(sequences=sequences._replace(next_states=states))
        return batch._replace(states=shift(batch.states, self.shift)) if self.shift else batch


def _checked_swap(swap: list[int], spec: AgentSpec) -> list[int]:
    actions = flatdim(spec.action_space)
    if action_kind(spec.action_space) == "continuous":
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
    taken = [batch.actions[: size // 2]]
    if batch.sequences:
        states = batch.sequences.next_states[: size // 2]
        states.copy_(states.flip(1 + WIDTH))
        taken.append(batch.sequences.actions[: size // 2])
    for actions in taken:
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
