"""Which part of a plane is on show: the setting that holds it, and the keys that change it."""

import math

import param

from regimescope.views.planes import Plane, Span, Viewport

FAR = 1e15
NARROWEST = 1e-9  # of its distance from zero; past this, rounding blurs the pixels
MOVES = {"ArrowLeft": (-1, 0), "ArrowRight": (1, 0), "ArrowDown": (0, -1), "ArrowUp": (0, 1)}
SCALES = {"+": 0.8, "=": 0.8, "-": 1.25}
STRIDE = 0.1  # of the view


def drawable(span: Span) -> bool:
    low, high = span
    return -FAR < low < high < FAR and high - low > NARROWEST * max(abs(low), abs(high), 1 / FAR)


class Extent(param.Range):
    """A span of an axis, or None for the plane's own."""

    def _validate(self, value: Span | None) -> None:
        super()._validate(value)
        if value is not None and not drawable(value):
            raise ValueError(f"{value} cannot be drawn")


class Zoom(param.Parameterized):
    """A page's state inherits from this, so that its link holds the zoom."""

    x_range = Extent(None)
    y_range = Extent(None)

    def spans(self, plane: Plane) -> dict[str, Span]:
        return {"x": self.x_range or plane.home["x"], "y": self.y_range or plane.home["y"]}

    def look_at(self, plane: Plane, x: Span, y: Span) -> None:
        if drawable(x) and drawable(y):
            home = plane.home
            self.param.update(x_range=_brief(x, home["x"]), y_range=_brief(y, home["y"]))

    def reset_zoom(self) -> None:
        self.param.update(x_range=None, y_range=None)


def _brief(span: Span, home: Span) -> Span | None:
    """The span to less than a pixel, or None if it is `home`."""
    digits = 4 - math.floor(math.log10(span[1] - span[0]))
    if math.dist(span, home) < 10.0 ** (1 - digits):
        return None
    return round(float(span[0]), digits), round(float(span[1]), digits)


def after_key(view: Viewport, key: str) -> tuple[Span, Span]:
    """The x and y spans once a key has moved or scaled the view."""

    def changed(span: Span, move: int) -> Span:
        width = span[1] - span[0]
        middle, half = sum(span) / 2 + move * STRIDE * width, SCALES.get(key, 1) * width / 2
        return middle - half, middle + half

    across, up = MOVES.get(key, (0, 0))
    return changed(view.x, across), changed(view.y, up)
