"""Line charts on the screen."""

from typing import Any

import numpy as np
import panel as pn
from bokeh.core.properties import field
from bokeh.models import ColumnDataSource, Span
from bokeh.plotting import figure

from regimescope.views import markup, palette, panes
from regimescope.views.charts import Chart, Series
from regimescope.views.controls import tick_formatter
from regimescope.views.paint import extremes
from regimescope.views.planes import padded


class ChartView:
    """A place for a chart. Its figure is made once, and a new chart changes only its data.

    `height` and `least`, the width at which it would rather wrap, are CSS lengths.
    """

    def __init__(self, height: str = "320px", least: str = "0px", logx: bool = False) -> None:
        self._title = panes.html(min_height=38, margin=(0, 4, 0, 10), css_classes=["chart-title"])
        self._figure = plot = figure(
            x_range=(0.1, 1),
            y_range=(0, 1),
            x_axis_type="log" if logx else "linear",
            tools="",
            toolbar_location=None,
            sizing_mode="stretch_both",
            min_border_right=14,
        )
        plot.axis.formatter = tick_formatter()
        plot.xaxis.ticker.desired_num_ticks = 5
        self._bands, self._lines, self._dots = (ColumnDataSource(_columns([])) for _ in range(3))
        plot.patches("x", "y", source=self._bands, color="colour", alpha=0.2, line_width=0)
        plot.multi_line(
            "x", "y", source=self._lines, color="colour", line_dash=field("dash"), width=2
        )
        plot.scatter("x", "y", source=self._dots, color="colour", size=6)
        self._cursor = Span(
            dimension="height", line_color=palette.LINE, line_dash="dashed", line_width=1.5
        )
        plot.add_layout(self._cursor)
        self.view = panes.column(
            self._title,
            panes.island(plot),
            styles={"height": height, "min-width": "0", "flex": f"1 1 {least}"},
        )

    def show(self, chart: Chart) -> None:
        key = {one.label: one.colour for one in chart.series if one.label}
        legend = markup.legend(key if len(key) > 1 else {})
        self._title.object = markup.heading(chart.title) + legend
        self._figure.html_attributes = {"role": "img", "aria-label": chart.title}
        lines = [(np.asarray(one.x, float), np.asarray(one.y, float), one) for one in chart.series]
        bands = [
            (np.r_[x, x[::-1]], np.r_[one.band[0], np.flip(one.band[1])], one)
            for x, _, one in lines
            if one.band
        ]
        dots = [
            (*point, one) for x, y, one in lines if one.dots for point in zip(x, y, strict=True)
        ]
        self._lines.data, self._bands.data, self._dots.data = map(_columns, (lines, bands, dots))
        xs, ys = (np.concatenate([path[axis] for path in lines + bands]) for axis in (0, 1))
        left, right = padded(*extremes(xs), 0.04 if dots else 1e-9)
        bottom, top = np.where(np.isnan(chart.ylim), padded(*extremes(ys), 0.05), chart.ylim)
        self._figure.x_range.update(start=left, end=right)
        self._figure.y_range.update(start=bottom, end=top)
        self._figure.xaxis.axis_label, self._figure.yaxis.axis_label = chart.xlabel, chart.ylabel
        self.mark(chart.mark)

    def mark(self, x: float | None) -> None:
        """Move the upright line."""
        self._cursor.location = x


def _columns(shapes: list[tuple[Any, Any, Series]]) -> dict[str, list]:
    return {
        "x": [x for x, _, _ in shapes],
        "y": [y for _, y, _ in shapes],
        "colour": [one.colour for _, _, one in shapes],
        "dash": ["dashed" if one.dashed else "solid" for _, _, one in shapes],
    }


def chart_row(count: int, logx: bool = False) -> tuple[list[ChartView], pn.Row]:
    charts = [ChartView(logx=logx) for _ in range(count)]
    return charts, panes.row(*(chart.view for chart in charts))
