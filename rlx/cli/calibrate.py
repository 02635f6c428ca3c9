"""`rlx calibrate env=NAME`: record a live game's screens, in a small YAML file beside its own."""

import argparse
import dataclasses
from contextlib import closing
from pathlib import Path

import numpy as np

from rlx.config import build_env, hydra_app
from rlx.config.settings import parse
from rlx.envs.screen import ScreenEnv
from rlx.errors import RlxError, Stopped, suggest
from rlx.screen.calibration import Margin, calibrate, node_for, read_overlay, record, write_overlay
from rlx.screen.pictures import pick_region, save_outlined
from rlx.screen.region import WHOLE, Region
from rlx.screen.spec import Sign

SUFFIX = "_calibrated"
DEFAULT_FOLDER = Path("my_conf")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="rlx calibrate env=NAME", allow_abbrev=False)
    parser.add_argument("--for", dest="target", default="game_over", metavar="region|EVENT")
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--pick", action="store_true")
    where.add_argument("--region", type=float, nargs=4, metavar=("LEFT", "TOP", "RIGHT", "BOTTOM"))
    parser.add_argument("--after", type=float, metavar="SECONDS")
    parser.add_argument("--force", action="store_true")
    return parser


def main(argv: list[str]) -> None:
    options, rest = _parser().parse_known_args(argv)
    env = build_env.make_envs(parse(hydra_app.compose(rest).config))
    names = [arg.removeprefix("env=") for arg in rest if arg.startswith("env=")]
    if not (names and isinstance(env, ScreenEnv)):
        raise RlxError("calibrate is for a live game. Name one, such as env=neon_drive.")
    target, signs = options.target, {"game_over": env.game_over, **env.signs}
    if target not in (*signs, "region"):
        raise RlxError(f"There is no '{target}' to record. {suggest(target, [*signs, 'region'])}")
    sign = signs.get(target)
    if sign is None or sign.detector == "change":
        sign = None
        if not (options.pick or options.region):
            raise RlxError(f"--for {target} sets only a region. Add --pick or --region L T R B.")
    region = Region(*options.region) if options.region else sign.region if sign else WHOLE
    region.check()

    folder = hydra_app.parse_command(rest).config_dir or DEFAULT_FOLDER
    base = names[-1].removesuffix(SUFFIX)
    path = folder / "env" / f"{base}{SUFFIX}.yaml"
    overlay = read_overlay(path, base)
    node = node_for(overlay, target)
    if node and not options.force:
        raise RlxError(f"{path} already holds {target}. To replace it, add --force.")

    with closing(env):
        try:
            session = env.session
        except Stopped:
            raise RlxError("Stopped before anything was recorded.") from None
        print(_instructions(target, sign, env.safety.stop_key, options.after), flush=True)
        recording = record(session, options.after)
    if options.pick:
        region = pick_region(recording[-1])
    node["region"] = list(region)
    if sign is not None:
        sign, margin = calibrate(dataclasses.replace(sign, region=region), recording)
        _report(margin)
        node["reference"] = sign.reference  # all else stays the user's own to change

    picture = _unused(path.with_name(f"{base}_{target}.png"))
    save_outlined(recording[-1], {target: region}, picture)
    write_overlay(path, overlay)
    print(f"Saved {path}; {picture} shows what was recorded.")
    print(f"Next: rlx check --config-dir {folder} env={path.stem}")


def _instructions(target: str, sign: Sign | None, stop_key: str, after: float | None) -> str:
    moment = "the game is under way" if sign is None else f"the {target} screen first shows"
    if after is not None:
        return f"Recording for {after:g} s. Play so that it ends as {moment}."
    return f"Recording. Play for a while, and press {stop_key.upper()} when {moment}."


def _report(margin: Margin) -> None:
    if not margin.play:
        raise RlxError(
            "Every recorded frame looks like the last one, so nothing was saved. Record some "
            "ordinary play first. If you did, use detector: template, and --pick a region that "
            "only this screen fills."
        )
    nearest = min(margin.play)
    print(
        f"Distance from the recorded screen; {margin.threshold:g} or less counts as a match:\n"
        f"  the screen itself  {margin.itself:.3f}  (matched for the last "
        f"{margin.shown_seconds:.1f} s)\n"
        f"  ordinary play      {nearest:.3f} at the nearest, {np.median(margin.play):.3f} "
        f"typically, over {len(margin.play)} frames\n"
        f"  margin             {nearest - margin.threshold:+.3f}"
    )
    if margin.itself > margin.threshold:
        raise RlxError("The screen misses its own threshold, so nothing was saved. Raise it.")
    if nearest <= margin.threshold:
        print(
            "Warning: the screen also matched in the middle of play. Unless it really showed "
            "there, pick a tighter region or lower the threshold."
        )


def _unused(path: Path) -> Path:
    candidate, number = path, 1
    while candidate.exists():
        number += 1
        candidate = path.with_stem(f"{path.stem}_{number}")
    return candidate
