"""A finished sweep: one result against each parameter, with a dot for each case to click."""

import threading
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import panel as pn
import xarray as xr
from bokeh import models
from bokeh.document import Document

from regimescope.views import palette, panes, typeset
from regimescope.views.controls import tick_formatter
from regimescope.views.mixing.state import TITLES

RESULTS = {
    "Final yield": lambda summary: summary["final_yield"],
    "Number of features k": lambda summary: summary["k"],
    "Time of T1": lambda summary: summary["centre_time"].isel(feature=0),
    "Time of the last feature": lambda summary: summary["centre_time"].max("feature"),
    "Reconstruction error": lambda summary: summary["error"],
}

_holoviews = threading.Lock()  # its options live in one table for the whole process


def title_of(parameter: str) -> str:
    return TITLES.get(parameter, parameter.capitalize())


def value_text(value: float | str) -> str:
    return value if isinstance(value, str) else "∞" if np.isinf(value) else typeset.number(value)


def _plot(cases: pd.DataFrame, name: str, result: str, first: bool) -> Any:
    """The line joins the means. Dots are spread sideways so that they can be told apart."""
    import holoviews as hv
    import holoviews.plotting.bokeh

    levels, places = np.unique(cases[name], return_inverse=True)
    spread = np.random.default_rng(0).uniform(-0.3, 0.3, places.size)
    others = [
        hv.Dimension(column, label=title_of(column)) for column in cases.columns.drop("value")
    ]
    axes = hv.Dimension("place", label="place"), hv.Dimension("value", label=result)
    dots = hv.Scatter(cases.assign(place=places + spread), axes[0], [axes[1], *others])
    means = hv.Curve(
        hv.Scatter((places, cases["value"]), *axes).aggregate(function=np.nanmean).sort()
    )
    tips = [(result, "@value"), *((other.label, f"@{other.name}") for other in others)]
    hover = models.HoverTool(tooltips=tips, limit=1)
    dots.opts(size=5, alpha=0.25, color=palette.FEATURES[0], tools=["tap", hover], backend="bokeh")
    means.opts(color=palette.REGIMES["combustion"], line_width=3, backend="bokeh")
    both = (dots * means).opts(
        xticks=list(enumerate(map(value_text, levels))),
        xrotation=45,
        xlabel=title_of(name),
        ylabel=result if first else "",
        yformatter=tick_formatter(),
        padding=0.05,
        show_grid=True,
        responsive=True,
        toolbar=None,
        backend="bokeh",
    )
    # Only in server mode does HoloViews use the document given, not that of the latest visitor.
    plot = hv.renderer("bokeh").instance(mode="server").get_plot(both, doc=Document()).state
    plot.output_backend = "canvas"  # a browser has only a few WebGL contexts
    plot.toolbar.update(active_drag=None, active_scroll=None)
    return plot


def sweep_figures(summary: xr.Dataset, result: str, parameters: list[str]) -> list[Any]:
    """One of `RESULTS` against each parameter. They are slow to make, so make them on a thread."""
    columns = {name: summary[name].to_numpy() for name in parameters}
    cases = pd.DataFrame({**columns, "value": RESULTS[result](summary).to_numpy()})
    with _holoviews:
        return [_plot(cases, name, result, name == parameters[0]) for name in parameters]


def clickable(plot: Any, opened: Callable[[int], None]) -> pn.pane.Bokeh:
    """The figure, on which a click tells `opened` the number of that case."""
    selected = plot.renderers[0].data_source.selected

    def tapped(attr: str, old: list[int], new: list[int]) -> None:
        if new:
            selected.indices = []
            opened(new[0])

    selected.on_change("indices", tapped)
    return panes.island(plot)
