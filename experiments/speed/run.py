"""Measures rlx beside Stable-Baselines3, writes results.json and prints a Markdown table.

    python experiments/speed/run.py [--rows neon pong] [--lanes 2] [--quick]

Each measurement is a fresh process with one thread, pinned to a core. The tools take turns.
"""

import argparse
import dataclasses
import json
import os
import platform
import queue
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from importlib import metadata
from pathlib import Path
from typing import Any

import psutil
import table
from rows import FIRST_SEED, Row, all_rows

import rlx

HERE = Path(__file__).parent
LIBRARIES = ("stable-baselines3", "torch", "lightning", "gymnasium", "numpy", "ale-py")
ONE_THREAD = {f"{name}_NUM_THREADS": "1" for name in ("OMP", "MKL", "OPENBLAS", "NUMBA")}
CAN_PIN = hasattr(psutil.Process, "cpu_affinity")  # macOS cannot


def main() -> None:
    rows = all_rows()
    cores = psutil.Process().cpu_affinity() if CAN_PIN else list(range(os.cpu_count() or 1))
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rows", nargs="*", choices=list(rows), default=list(rows))
    parser.add_argument("--lanes", type=int, choices=range(1, len(cores) + 1), default=1)
    parser.add_argument("--quick", action="store_true", help="only check that the rows run")
    parser.add_argument("--cpu-time", action="store_true", help="for a machine that is busy")
    parser.add_argument("--out", type=Path, help="default: results.json here; none with --quick")
    options = parser.parse_args()
    out = options.out or (None if options.quick else HERE / "results.json")
    results = json.loads(out.read_bytes()) if out and out.exists() else {}
    chosen = {
        name: _shrink(row) if options.quick else row
        for name, row in rows.items()
        if name in options.rows
    }
    conditions = _conditions(options)
    free: queue.Queue[int] = queue.Queue()
    for core in cores[-options.lanes :]:
        free.put(core)

    def measure(name: str, contender: str, seed: int) -> dict[str, Any]:
        core, start = free.get(), time.monotonic()
        try:
            figures = _measure(chosen[name].contenders[contender], seed, core, options.cpu_time)
        finally:
            free.put(core)
        took = time.monotonic() - start
        print(f"{name}, {contender}, seed {seed}: took {took:.0f} s", file=sys.stderr)
        return {"seed": seed} | figures

    lanes = ThreadPoolExecutor(options.lanes)
    pending = {
        name: [(who, lanes.submit(measure, name, who, seed)) for who, seed in _turns(row)]
        for name, row in chosen.items()
    }
    try:
        for name, row in chosen.items():
            samples = {
                contender: [future.result() for who, future in pending[name] if who == contender]
                for contender in row.contenders
            }
            results[name] = dataclasses.asdict(row) | {"samples": samples, "conditions": conditions}
            if out:  # after each row, so that a later failure loses none of it
                out.write_text(json.dumps(results, indent=1) + "\n", encoding="utf-8")
    finally:
        lanes.shutdown(cancel_futures=True)
    print(table.render({name: results[name] for name in rows if name in results}))


def _turns(row: Row) -> list[tuple[str, int]]:
    """Every contender plays each seed, and the order turns round from one seed to the next."""
    names = list(row.contenders)
    return [
        (name, FIRST_SEED + repeat)
        for repeat in range(row.repeats)
        for name in (names[::-1] if repeat % 2 else names)
    ]


def _measure(contender: dict[str, Any], seed: int, core: int, cpu_time: bool) -> dict[str, Any]:
    seeded = contender | {"overrides": [*contender["overrides"], f"seed={seed}"]}
    command = [sys.executable, str(HERE / "measure.py"), json.dumps(seeded)]
    timing = {"SPEED_LAUNCHED": str(time.time()), "SPEED_CPU_TIME": "1" * cpu_time}
    environment = os.environ | ONE_THREAD | timing
    with psutil.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as process:
        if CAN_PIN:
            process.cpu_affinity([core])
        output, _ = process.communicate()
        if process.wait():
            sys.exit(f"This measurement failed: {seeded}")
    return json.loads(output.splitlines()[-1])


def _shrink(row: Row) -> Row:
    def shrunk(contender: dict[str, Any]) -> dict[str, Any]:
        if "goal" in contender:
            return contender | {"goal": contender["goal"] | {"episodes": 2, "cap_seconds": 1}}
        return contender | {"seconds": 0.3} if "seconds" in contender else contender

    contenders = {name: shrunk(contender) for name, contender in row.contenders.items()}
    return dataclasses.replace(row, contenders=contenders, repeats=1)


def _conditions(options: argparse.Namespace) -> dict[str, Any]:
    described = Path("/proc/cpuinfo")
    lines = described.read_text().splitlines() if described.exists() else []
    models = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    installed = {one.name.replace("_", "-"): one.version for one in metadata.distributions()}
    return {
        "date": date.today().isoformat(),
        "processor": models[0] if models else platform.processor(),
        "native_bf16": any("bf16" in line for line in lines) if lines else None,
        "cores": os.cpu_count(),
        "platform": platform.platform(),
        "lanes": options.lanes,
        "clock": "CPU" if options.cpu_time else "wall",
        "quick": options.quick,
        "versions": {"python": platform.python_version(), "rlx": rlx.__version__}
        | {name: installed.get(name) for name in LIBRARIES},
    }


if __name__ == "__main__":
    main()
