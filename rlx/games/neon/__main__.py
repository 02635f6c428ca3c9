"""`python -m rlx.games.neon`: the game as a program of its own, as `env=neon_screen` starts it."""

import argparse
import sys
from typing import get_args

import cv2

from rlx.errors import RlxError
from rlx.games.neon.play import play
from rlx.games.neon.rules import Neon, TrackKind


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m rlx.games.neon", description="Play Neon.")
    parser.add_argument("--track", choices=get_args(TrackKind), default="random")
    parser.add_argument("--width", type=int, default=640)
    parser.add_argument("--seed", type=int)
    parser.add_argument("--hide-score", action="store_true", help="show env=neon's very frames")
    arguments = parser.parse_args()
    cv2.setNumThreads(1)  # its idle threads would spin on the cores that the learner needs
    try:
        shown = not arguments.hide_score
        play(Neon, arguments.track, arguments.width, arguments.seed, show_score=shown)
    except RlxError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
