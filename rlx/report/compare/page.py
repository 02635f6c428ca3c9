"""The comparison as one HTML file that needs neither a network nor JavaScript."""

import base64
from collections.abc import Callable, Sequence
from importlib import resources
from typing import Any

import jinja2
from markupsafe import Markup

from rlx.common.console import count, printable, score_text
from rlx.report.compare.plots import COLOURS, GREY, Axis, plot_curves
from rlx.report.compare.runs import Found
from rlx.report.compare.sections import SEEDS_FOR_INTERVAL, SEEDS_TO_TELL, Section, duel

OPENING = "<!doctype html>\n<!-- Written by rlx compare. -->"
OPEN_ROWS = 10


def render_page(sections: Sequence[Section], found: Found) -> str:
    environment = jinja2.Environment(
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_as_text,
    )
    environment.filters |= {"score": score_text, "counted": count}
    template = resources.files(__package__).joinpath("page.html").read_text(encoding="utf-8")
    return OPENING + environment.from_string(template).render(
        sections=sections,
        found=found,
        plots=_plots,
        scale=_scale,
        duel=duel,
        colours=COLOURS,
        grey=GREY,
        open_rows=OPEN_ROWS,
        seeds_for_interval=SEEDS_FOR_INTERVAL,
        seeds_to_tell=SEEDS_TO_TELL,
    )


def _as_text(value: Any) -> str:
    return value if isinstance(value, Markup) else printable(str(value))


def _plots(section: Section) -> dict[str, Markup]:
    """Each plot in base64, under the name of its x axis."""
    if not any(len(run.evaluations) for run in section.runs):
        return {}
    return {
        axis.name.lower(): Markup(base64.b64encode(plot_curves(section, axis)).decode())
        for axis in Axis
    }


def _scale(section: Section) -> Callable[[float], str]:
    """Places a score on the strip that all of a section's rows share."""
    scores = [score for setting in section.ranked for score in setting.scores]
    low, high = min(scores, default=0), max(scores, default=0)
    return lambda score: f"{(score - low) / (high - low) if high > low else 0.5:.1%}"
