"""A row of pictures of one plane, with one shared zoom."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import panel as pn
from bokeh import events, models
from bokeh.layouts import gridplot
from bokeh.plotting import figure

from regimescope.views import markup, panes
from regimescope.views.controls import set_range
from regimescope.views.jobs import Jobs
from regimescope.views.paint import Sheet
from regimescope.views.picture import Picture
from regimescope.views.planes import EMPTY, Plane, Viewport

MOST_PIXELS = 1200  # along a side; the browser chooses the size, so it is bounded here
LABEL, TOOLBAR = 24, 30  # px


class Maps:
    """`count` pictures under their captions.

    `hovered` is told the row under the pointer, and `selected` the rows in a dragged box or lasso.
    """

    def __init__(
        self,
        jobs: Jobs,
        count: int,
        height: str,
        hovered: Callable[[int], None] | None = None,
        selected: Callable[[np.ndarray], None] | None = None,
        toolbar: bool = True,
    ) -> None:
        self._jobs, self._hovered, self._selected = jobs, hovered, selected
        self._x, self._y = models.Range1d(), models.Range1d()
        self.pictures: list[Picture] = []
        self.plane: Plane | None = None
        self.viewport = self._wanted = Viewport((0, 1), (0, 1))
        self._pixels: np.ndarray | None = None
        self._selection: np.ndarray | None = None
        self._faded: np.ndarray | None = None
        self._captions: list[tuple[str, str]] = []
        self._tools = "pan,wheel_zoom" + ",box_select" * bool(selected)
        if toolbar:
            self._tools += ",box_zoom,reset" + ",lasso_select" * bool(selected)
        self._titles = panes.html(height=38, margin=(0, TOOLBAR * toolbar, 0, LABEL))
        self._row = pn.Row(sizing_mode="stretch_both", styles={"min-height": "0"})
        self._grow(count)
        if toolbar:
            # A grid is made only for its merged toolbar: its own layout goes stale while hidden.
            tools = gridplot([[picture.figure for picture in self.pictures]]).toolbar
            tools.update(logo=None, styles={"height": "100%"})
            self._row.append(models.Column(tools, width=TOOLBAR, sizing_mode="stretch_height"))
        styles = {"height": height, "min-width": "0"}
        self.view = pn.Column(self._titles, self._row, sizing_mode="stretch_width", styles=styles)

    def _grow(self, count: int) -> None:
        while len(self.pictures) < count:
            picture, first = Picture(self._x, self._y, self._tools), not self.pictures
            self._wire(picture.figure)
            if first:  # it alone has a label on its y axis, and is wider by that much
                picture.figure.min_border_left += LABEL
                picture.figure.on_change("inner_width", self._resized)
                picture.figure.on_change("inner_height", self._resized)
            picture.figure.xaxis.axis_label = self.plane.labels[0] if self.plane else None
            self.pictures.append(picture)
            self._captions.append(("", ""))
            self._row.append(panes.island(picture.figure, LABEL * first))

    def _wire(self, plot: figure) -> None:
        plot.select(models.WheelZoomTool).modifiers = "ctrl"
        plot.toolbar.active_scroll = plot.select_one(models.WheelZoomTool)
        plot.on_event(events.RangesUpdate, self._moved)
        if selected := self._selected:
            plot.select(models.BoxSelectTool).renderers = []
            for lasso in plot.select(models.LassoSelectTool):
                lasso.update(renderers=[], continuous=False)
            plot.toolbar.active_drag = plot.select_one(models.BoxSelectTool)
            plot.on_event(events.SelectionGeometry, self._enclosed)
            plot.on_event(events.Tap, lambda _: selected(np.empty(0, int)))
        if self._hovered:
            plot.on_event(events.MouseMove, self._pointed)

    def show(
        self, plane: Plane, keep_view: bool = False, selection: np.ndarray | None = None
    ) -> None:
        """Change to a plane, which is then to be painted. The old picture stays until it is."""
        if plane is self.plane:
            self.highlight(selection)
            return
        keep_view = keep_view and self.plane is not None and self.plane.labels == plane.labels
        self.plane, self._pixels, self._selection = plane, None, selection
        for picture in self.pictures:
            picture.sheet = None
        self._look(
            self._wanted if keep_view else replace(self._wanted, **plane.home), not keep_view
        )

    @property
    def sheets(self) -> list[Sheet]:
        return [picture.sheet for picture in self.pictures if picture.sheet]

    def paint(self, index: int, sheet: Sheet) -> None:
        self._put(index, sheet)
        self.caption(index, sheet.title, sheet.remark)

    def clear(self, index: int, title: str, reason: str) -> None:
        self._put(index, None)
        self.caption(index, title, reason)

    def _put(self, index: int, sheet: Sheet | None) -> None:
        self.pictures[index].sheet = sheet
        if self._pixels is not None:
            self.pictures[index].draw(self.viewport, self._pixels, self._faded)

    def caption(self, index: int, title: str, remark: str = "") -> None:
        self._captions[index] = (title, remark)
        self._titles.object = markup.captions(self._captions)

    def legend(self) -> str:
        """One legend for all the pictures."""
        scales = {sheet.limits: sheet for sheet in reversed(self.sheets) if sheet.limits}
        ramps = [
            markup.ramp(s.quantity or s.title, s.layer.colours, *ends) for ends, s in scales.items()
        ]
        key = {name: colour for sheet in self.sheets for name, colour in sheet.key.items()}
        return markup.legend(key, *reversed(ramps))

    def highlight(self, selection: np.ndarray | None) -> None:
        """Fade all but the rows marked in `selection`."""
        if selection is not self._selection:
            self._selection = selection
            self._look(self._wanted)

    def _look(self, viewport: Viewport, going_home: bool = False) -> None:
        plane, selection, self._wanted = self.plane, self._selection, viewport
        if plane is None:
            return
        if going_home:
            set_range(self._x, *viewport.x)
            set_range(self._y, *viewport.y)
            self.pictures[0].figure.yaxis.axis_label = plane.labels[1]
            for picture in self.pictures:
                picture.figure.xaxis.axis_label = plane.labels[0]

        def draw(pixels: np.ndarray) -> None:
            self.viewport, self._pixels = viewport, pixels
            self._faded = None if selection is None else ~selection[pixels]
            for picture in self.pictures:
                picture.draw(viewport, pixels, self._faded)

        self._jobs.start(
            f"pixels {id(self)}", lambda _: plane.pixels(viewport, selection), draw, "Drawing"
        )

    def _resized(self, attr: str, old: int, new: int) -> None:
        side = {"inner_width": "width", "inner_height": "height"}[attr]
        if new and new > 10 and abs(new - getattr(self._wanted, side)) > 2:
            size: dict[str, Any] = {side: min(new, MOST_PIXELS)}
            self._look(replace(self._wanted, **size))

    def _moved(self, event: events.RangesUpdate) -> None:
        viewport = replace(self._wanted, x=(event.x0, event.x1), y=(event.y0, event.y1))
        if viewport != self._wanted and event.x0 < event.x1 and event.y0 < event.y1:
            self._look(viewport)

    def _pointed(self, event: events.MouseMove) -> None:
        if self._hovered and self._pixels is not None:
            pixel = self.viewport.pixel_at(event.x, event.y)
            self._hovered(EMPTY if pixel is None else int(self._pixels[pixel]))

    def _enclosed(self, event: events.SelectionGeometry) -> None:
        shape, plane = event.geometry, self.plane
        if not (event.final and plane and self._selected):
            return
        if shape["type"] == "rect":
            shape = {"x": [shape[f"x{i}"] for i in "0110"], "y": [shape[f"y{i}"] for i in "0011"]}
        polygon = np.column_stack([shape["x"], shape["y"]])
        if len(polygon) > 2:
            self._jobs.start(
                "selection", lambda _: plane.within(polygon), self._selected, "Selecting"
            )


class SquareMaps(Maps):
    """As many square pictures as there are sheets, with sides up to the CSS length `largest`.

    `beside` pixels of the page's width are left for something else.
    """

    def __init__(self, jobs: Jobs, count: int, largest: str, beside: int = 0) -> None:
        super().__init__(jobs, count, "0", toolbar=False)
        self._largest, self._beside, self._count = largest, beside, 0
        self._arrange(count)

    def _arrange(self, count: int) -> None:
        self._grow(count)
        self._count = count
        for number, (picture, pane) in enumerate(zip(self.pictures, self._row, strict=True)):
            pane.visible, picture.sheet = number < count, None
            picture.figure.axis.ticker.desired_num_ticks = 3
        side = f"min({self._largest}, (100vw - {370 + self._beside}px) / {count} - 50px)"
        width = f"calc({count} * ({side} + 50px) + {LABEL}px)"
        self.view.styles = {"height": f"calc({side} + 88px)", "max-width": width, "min-width": "0"}

    def paint_all(self, sheets: list[Sheet]) -> None:
        if len(sheets) != self._count:
            self._arrange(len(sheets))
        for index, sheet in enumerate(sheets):
            self._put(index, sheet)
        self._titles.object = markup.captions((sheet.title, sheet.remark) for sheet in sheets)
