"""One figure of a map. It is made once and only its pixels change, so nothing jumps or blanks."""

import numpy as np
from bokeh import models
from bokeh.plotting import figure

from regimescope.views.controls import tick_formatter
from regimescope.views.paint import CLEAR, FADED, Sheet, isolines
from regimescope.views.planes import Plane, Viewport


class Picture:
    """Shows a sheet."""

    def __init__(self, x_range: models.Range1d, y_range: models.Range1d) -> None:
        self.sheet: Sheet | None = None
        self._gathered: dict[str, tuple[np.ndarray, np.ndarray, np.ndarray]] = {}
        self.figure = figure(
            x_range=x_range,
            y_range=y_range,
            tools=[],
            sizing_mode="stretch_both",
            x_minor_ticks=2,
            y_minor_ticks=2,
        )
        self.figure.toolbar_location = None
        self.figure.grid.visible = False
        self.figure.axis.formatter = tick_formatter()
        self.source = models.ColumnDataSource({key: [] for key in ("image", "x", "y", "dw", "dh")})
        self.mapper = models.LinearColorMapper(["#000000"], low=-0.5, high=255.5)
        self.figure.image(source=self.source, color_mapper=self.mapper)
        self.lines = models.ColumnDataSource({"x": [], "y": []})
        self.figure.line(source=self.lines, color="#111111", width=1.2)

    def label(self, plane: Plane) -> None:
        self.figure.xaxis.axis_label = plane.labels[0]
        self.figure.xaxis.ticker.desired_num_ticks = 3 if plane.aspect == 1 else 4

    def _gather(self, use: str, values: np.ndarray, pixels: np.ndarray) -> np.ndarray:
        """The values at the pixels. They are kept, since a slider changes only their colours."""
        kept = self._gathered.get(use)
        if not (kept and kept[0] is values and kept[1] is pixels):
            kept = self._gathered[use] = (values, pixels, values[pixels])
        return kept[2]

    def draw(self, viewport: Viewport, pixels: np.ndarray, faded: np.ndarray | None) -> None:
        sheet, points = self.sheet, np.empty((0, 2))
        if sheet and sheet.contour:
            values = self._gather("contour", sheet.contour[0], pixels)
            points = isolines(values, pixels, sheet.contour[1], viewport)
        if len(points) or len(self.lines.data["x"]):
            self.lines.data = {"x": points[:, 0].copy(), "y": points[:, 1].copy()}
        if sheet is None:
            self.source.data = {key: [] for key in self.source.data}
            return
        codes = sheet.layer.codes(self._gather("layer", sheet.layer.values, pixels), pixels)
        if faded is not None:
            codes[faded & (codes != CLEAR)] += FADED
        if (table := sheet.layer.table) != self.mapper.palette:
            self.mapper.palette = table
        (left, right), (bottom, top) = viewport.x, viewport.y
        box = {"x": [left], "y": [bottom], "dw": [right - left], "dh": [top - bottom]}
        self.source.data = {"image": [codes], **box}
