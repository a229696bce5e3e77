"""A finished sweep: one result against each parameter, with a dot for each case to click."""

import threading
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import panel as pn
import xarray as xr
from bokeh import models
from bokeh.document import Document

from regimescope.analysis import mixing
from regimescope.views import palette, panes, typeset
from regimescope.views.controls import tick_formatter
from regimescope.views.mixing.state import TITLES
from regimescope.views.paint import extremes
from regimescope.views.planes import padded

RESULTS = {
    "Final yield": lambda summary: summary["final_yield"],
    "Number of features k": lambda summary: summary["k"],
    "Mean time of T1": lambda summary: summary["centre_time"].isel(feature=0),
    "Mean time of the last feature": lambda summary: summary["centre_time"].max("feature"),
    "Reconstruction error": lambda summary: summary["error"],
}

CROWDED = 200  # cases, above which the dots are small and faint
_holoviews = threading.Lock()  # its options live in one table for the whole process


def title_of(parameter: str) -> str:
    return TITLES.get(parameter, parameter.capitalize())


def value_text(value: float | str) -> str:
    return value if isinstance(value, str) else "∞" if np.isinf(value) else typeset.number(value)


def _plot(cases: pd.DataFrame, name: str) -> Any:
    """Dots, spread sideways so that they can be told apart, under a line for their means."""
    import holoviews as hv
    import holoviews.plotting.bokeh

    levels, places = np.unique(cases[name], return_inverse=True)
    spread = np.random.default_rng(0).uniform(-0.3, 0.3, places.size)
    dots = hv.Scatter(cases.assign(place=places + spread, value=0.0), "place", ["value", *cases])
    means = hv.Curve((np.arange(levels.size), np.zeros(levels.size)), "place", "value")
    tips = [("Result", "@value"), *((title_of(column), f"@{column}") for column in cases)]
    hover = models.HoverTool(tooltips=tips, limit=1)
    look = {"size": 5, "alpha": 0.25} if len(cases) > CROWDED else {"size": 8, "alpha": 0.7}
    dots.opts(**look, color=palette.FEATURES[0], tools=["tap", hover], backend="bokeh")
    means.opts(color=palette.REGIMES["combustion"], line_width=3, backend="bokeh")
    both = (dots * means).opts(
        xticks=list(enumerate(map(value_text, levels))),
        xrotation=45,
        xlabel=title_of(name),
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
    plot.update(
        min_border_left=52,
        min_border_bottom=76,
        html_attributes={"role": "img", "aria-label": title_of(name)},
    )
    return plot


class SweepPlots:
    """A figure for each varied parameter. They are slow to make, so make them on a thread."""

    def __init__(self, summary: xr.Dataset, opened: Callable[[int], None]) -> None:
        """`opened` is told the number of a case that is clicked."""
        self.summary, self._opened = summary, opened
        varied = list(mixing.influence(summary).index)
        self._cases = pd.DataFrame({name: summary[name].to_numpy() for name in varied})
        with _holoviews:
            self._plots = {name: _plot(self._cases, name) for name in varied}
        self._islands: dict[str, pn.pane.Bokeh] = {}

    def islands(self) -> list[pn.pane.Bokeh]:
        for name, plot in self._plots.items():
            selected = plot.renderers[0].data_source.selected
            selected.on_change("indices", partial(self._tapped, selected))
            self._islands[name] = panes.island(plot)
        return list(self._islands.values())

    def _tapped(self, selected: models.Selection, attr: str, old: list, new: list) -> None:
        if new:
            selected.indices = []
            self._opened(new[0])

    def show(self, result: str, order: Sequence[str]) -> None:
        """Draw one of `RESULTS` in the figures that are there, with the parameters in order."""
        values = RESULTS[result](self.summary).to_series().astype(float)
        bottom, top = padded(*extremes(values.to_numpy()), 0.05)
        places = {name: place for place, name in enumerate(dict.fromkeys([*order, *self._plots]))}
        for name, plot in self._plots.items():
            dots, means = (renderer.data_source for renderer in plot.renderers)
            dots.data["value"] = values.to_numpy()
            means.data["value"] = values.groupby(self._cases[name]).mean().to_numpy()
            plot.y_range.update(start=bottom, end=top)
            plot.yaxis.axis_label = "" if places[name] else result
            island = self._islands[name]
            island.styles = island.object.styles = island.styles | {"order": str(places[name])}
