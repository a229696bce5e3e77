"""A row of pictures of one plane, with one shared zoom."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from bokeh import models

from regimescope.views import markup
from regimescope.views.gestures import Gestures, box
from regimescope.views.jobs import Jobs, batched
from regimescope.views.markup import Caption
from regimescope.views.paint import Sheet
from regimescope.views.picture import Picture
from regimescope.views.planes import EMPTY, Plane, Span, Viewport
from regimescope.views.strip import Strip
from regimescope.views.zoom import Zoom, after_key

MOST_PIXELS = 1200  # along a side; the browser chooses the size, so it is bounded here


class Maps:
    """`count` pictures under their captions, each at most the CSS length `tallest` high.

    `hovered` is told the row under the pointer, and `selected` the rows in a dragged box or lasso.
    Rows of maps that are given the same `zoom` move together.
    """

    def __init__(
        self,
        jobs: Jobs,
        count: int,
        tallest: str,
        *,
        zoom: Zoom | None = None,
        hovered: Callable[[int], None] | None = None,
        selected: Callable[[np.ndarray], None] | None = None,
        toolbar: bool = False,
        aspect: float | None = None,
    ) -> None:
        self._jobs, self._hovered, self._selected = jobs, hovered, selected
        self._zoom, self._dragging = zoom or Zoom(), False
        self._zoom.param.watch(self._follow_zoom, ["x_range", "y_range"])
        self._x, self._y = models.Range1d(), models.Range1d()
        self._gestures = Gestures(
            self._moved, self._pressed, hovered and self._pointed, selected and self._enclosed
        )
        self._toolbar, self._strip = toolbar, Strip(tallest, toolbar)
        self.view = self._strip.view
        self.pictures: list[Picture] = []
        self.plane: Plane | None = None
        self.viewport = self._wanted = Viewport((0, 1), (0, 1))
        self._pixels: np.ndarray | None = None
        self._selection: np.ndarray | None = None
        self._faded: np.ndarray | None = None
        self._captions: list[Caption] = []
        self._slots, self._aspect = count, aspect
        self._resize(count)
        self._frame = {"inner_width": 0, "inner_height": 0}
        for side in self._frame:
            self.pictures[0].figure.on_change(side, self._resized)

    def _resize(self, count: int) -> None:
        """Show this many pictures, all empty."""
        new = [Picture(self._x, self._y) for _ in range(len(self.pictures), count)]
        for picture in new:
            self._gestures.wire(picture.figure, self._toolbar)
            if self.plane:
                picture.label(self.plane)
        if new:
            self.pictures += new
            self._strip.add([picture.figure for picture in new])
        for picture in self.pictures:
            picture.sheet = None
        self._captions = [Caption()] * count
        self._strip.arrange(count, self._aspect, self._slots)

    def show(
        self, plane: Plane, keep_view: bool = False, selection: np.ndarray | None = None
    ) -> None:
        """Change to a plane, which is then to be painted. The old picture stays until it is.

        The first plane takes the zoom as it is, since that may come from a link.
        """
        before = self.plane
        if plane is before:
            self.highlight(selection)
            return
        kept = before is not None and keep_view and before.labels == plane.labels
        self.plane = None
        if before is not None and not kept:
            self._zoom.reset_zoom()
        self.plane, self._pixels, self._selection = plane, None, selection
        for picture in self.pictures:
            picture.sheet = None
            picture.label(plane)
        if kept:
            self._look(self._wanted)
            return
        self.pictures[0].figure.yaxis.axis_label = plane.labels[1]
        self._aspect = plane.aspect
        self._strip.arrange(len(self._captions), self._aspect, self._slots)
        self._follow_zoom()

    @property
    def sheets(self) -> list[Sheet]:
        return [picture.sheet for picture in self.pictures if picture.sheet]

    def paint(self, index: int, sheet: Sheet) -> None:
        self._put(index, sheet)
        self.caption(index, sheet.title, sheet.remark, sheet.swatch)

    def paint_all(self, sheets: list[Sheet]) -> None:
        """Show as many pictures as there are sheets."""
        if len(sheets) != len(self._captions):
            self._resize(len(sheets))
        for index, sheet in enumerate(sheets):
            self._put(index, sheet)
        self._captions = [Caption(one.title, one.remark, one.swatch) for one in sheets]
        self._strip.caption(self._captions)

    def clear(self, index: int, title: str, reason: str) -> None:
        self._put(index, None)
        self.caption(index, title, reason)

    def _put(self, index: int, sheet: Sheet | None) -> None:
        self.pictures[index].sheet = sheet
        if self._pixels is not None:
            self.pictures[index].draw(self.viewport, self._pixels, self._faded)

    def caption(self, index: int, title: str, remark: str = "", swatch: str = "") -> None:
        self._captions[index] = Caption(title, remark, swatch)
        self._strip.caption(self._captions)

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

    def _look(self, viewport: Viewport) -> None:
        plane, selection, self._wanted = self.plane, self._selection, viewport
        if plane is None:
            return

        def draw(pixels: np.ndarray) -> None:
            self.viewport, self._pixels = viewport, pixels
            self._faded = None if selection is None else ~selection[pixels]
            for picture in self.pictures:
                picture.draw(viewport, pixels, self._faded)

        self._jobs.start(
            f"pixels {id(self)}", lambda _: plane.pixels(viewport, selection), draw, "Drawing"
        )

    def _follow_zoom(self, *_: object) -> None:
        if self.plane is None:
            return
        spans: dict[str, Any] = self._zoom.spans(self.plane)
        if not self._dragging:  # the browser is there already, and may have gone further
            for name, axis in (("x", self._x), ("y", self._y)):
                (start, end), (first, last) = spans[name], self.plane.home[name]
                axis.update(start=start, end=end, reset_start=first, reset_end=last)
        self._look(replace(self._wanted, **spans))

    def _resized(self, attr: str, old: int, new: int) -> None:
        """Width and height arrive one by one, so wait for both."""
        self._frame[attr] = min(new or 0, MOST_PIXELS)
        self.pictures[0].figure.document.add_next_tick_callback(self._fit_frame)

    @batched()
    def _fit_frame(self) -> None:
        width, height = self._frame.values()
        change = max(abs(width - self._wanted.width), abs(height - self._wanted.height))
        if min(width, height) > 10 and change > 2:
            self._look(replace(self._wanted, width=width, height=height))

    def _moved(self, x: Span, y: Span) -> None:
        if self.plane:
            self._dragging = True
            try:
                self._zoom.look_at(self.plane, x, y)
            finally:
                self._dragging = False

    def _pressed(self, key: str) -> None:
        view = self._wanted
        if key in ("Enter", "Escape"):
            self._enclosed(box(view.x, view.y) if key == "Enter" else None)
        elif key == "Home":
            self._zoom.reset_zoom()
            self._follow_zoom()
        elif self.plane:
            x, y = after_key(view, key)
            self._pointed(sum(x) / 2, sum(y) / 2)
            self._zoom.look_at(self.plane, x, y)

    def _pointed(self, x: float, y: float) -> None:
        if self._hovered and self._pixels is not None:
            pixel = self.viewport.pixel_at(x, y)
            self._hovered(EMPTY if pixel is None else int(self._pixels[pixel]))

    def _enclosed(self, polygon: np.ndarray | None) -> None:
        if (plane := self.plane) and self._selected:
            self._jobs.start(
                "selection",
                lambda _: np.empty(0, int) if polygon is None else plane.within(polygon),
                self._selected,
                "Selecting",
            )
