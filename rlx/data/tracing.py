"""Compiled loops that follow the storage's links, to turn slots into transitions and sequences."""

import numpy as np
from numba import njit


@njit(cache=True)
def trace(
    candidates: np.ndarray,
    links: tuple[np.ndarray, np.ndarray],
    rewards: np.ndarray,
    terminal: np.ndarray,
    written: int,
    n_step: int,
    gamma: float,
    found: int,
    out: tuple[np.ndarray, np.ndarray, np.ndarray],
) -> int:
    """Fill `out` from row `found` on with the candidates that are whole; return the rows filled.

    `out` is the slots of both windows [2, batch, history], the returns and the discounts.
    A slot is not whole while it has no next frame, or once its past has been overwritten.
    """
    back, onward = links
    windows, returns, discounts = out
    capacity = len(back)
    for slot in candidates:
        if found == len(returns):
            break
        if onward[slot] == 0 or not _look_back(slot, back, written, windows[0, found]):
            continue
        total, discount = 0.0, 1.0
        for _ in range(n_step):
            total += discount * rewards[slot]
            discount = 0.0 if terminal[slot] else discount * gamma
            slot = (slot + onward[slot]) % capacity
            if discount == 0 or onward[slot] == 0:
                break  # a short return, which keeps its own discount
        _look_back(slot, back, written, windows[1, found])
        returns[found], discounts[found] = total, discount
        found += 1
    return found


@njit(cache=True)
def follow_links(
    first: np.ndarray,
    links: tuple[np.ndarray, np.ndarray],
    terminal: np.ndarray,
    written: int,
    out: tuple[np.ndarray, np.ndarray, np.ndarray],
) -> None:
    """Fill `out` with the steps from each of the `first` slots on, which must be whole.

    `out` is the slots [batch, length], whether each is a step of its own or repeats the last one,
    and the windows [batch, length, history] of the states that they led to.
    """
    back, onward = links
    slots, valid, windows = out
    for row, slot in enumerate(first):
        going = True
        for time in range(slots.shape[1]):
            slots[row, time], valid[row, time] = slot, going
            after = (slot + onward[slot]) % len(back)
            _look_back(after, back, written, windows[row, time])
            going = going and not terminal[slot] and onward[after] != 0
            slot = after if going else slot


@njit(cache=True)
def _look_back(slot: int, back: np.ndarray, written: int, window: np.ndarray) -> bool:
    """Fill `window` with the slots that lead up to `slot`. False if one has been overwritten."""
    capacity = len(back)
    age = (written - 1 - slot) % capacity
    window[-1] = slot
    for position in range(len(window) - 2, -1, -1):
        age += back[slot]
        slot = (slot - back[slot]) % capacity
        window[position] = slot
    return age < capacity
