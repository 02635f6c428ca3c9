"""Recognises a search that rlx 0.1.0 began, although a default has changed since."""

import glob
import json
from pathlib import Path

from rlx.config import tree
from rlx.sweep.plan import FORMER_DEFAULT, Plan, make_plan


def began_with_former_default(command: list[str], plan: Plan, sweep_dir: str) -> bool:
    folders = glob.escape(str(Path(sweep_dir).expanduser())).replace("<search>", "*")
    files = glob.glob(f"{folders}/search.json")  # noqa: PTH207, the pattern may be absolute
    records = [json.loads(Path(file).read_bytes()) for file in files]
    stored = {
        record["fingerprint"]
        for record in records
        if "rlx" not in record  # only later releases note their version
        and "agent.epsilon.end" not in map(tree.key_of, record["fixed"])
    }
    if not stored or plan.fingerprint in stored:
        return False
    return make_plan([FORMER_DEFAULT, *command]).fingerprint in stored
