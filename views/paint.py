"""Turning a value for each row into a picture of one byte a pixel."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import contourpy
import numpy as np

from regimescope.views import palette
from regimescope.views.planes import EMPTY, Viewport

LEVELS = 127
FADED = 128  # added to the code of a pixel that is outside the selection
CLEAR = 255


@dataclass(frozen=True, eq=False)
class Layer:
    """`code` turns the `values` of rows into indices into `colours`; negative for no colour."""

    values: np.ndarray
    colours: Sequence[str]
    code: Callable[[np.ndarray], np.ndarray] = np.asarray

    def codes(self, values: np.ndarray, pixels: np.ndarray) -> np.ndarray:
        """The picture, given the `values` at `pixels`."""
        codes = self.code(values)
        return np.where((pixels == EMPTY) | (codes < 0), np.uint8(CLEAR), codes).astype(np.uint8)

    @property
    def table(self) -> list[str]:
        """A colour for each of the 256 codes."""
        colours = [*self.colours, *["#000000"] * (FADED - len(self.colours))]
        return [*colours, *(f"{colour}26" for colour in colours[:-1]), "#00000000"]

    def rgba(self, pixels: np.ndarray) -> np.ndarray:
        """The picture as (height, width, 4) bytes, its first row at the bottom."""
        table = np.array([palette.channels(f"{colour}ff"[:9]) for colour in self.table])
        return table[self.codes(self.values[pixels], pixels)]


@dataclass(frozen=True, eq=False)
class Sheet:
    """A layer with what explains it: named colours in `key`, or the `limits` of a colour scale.

    `contour` is (values, level), for an isoline on top.
    """

    title: str
    remark: str
    layer: Layer
    key: Mapping[str, str] = field(default_factory=dict)
    limits: tuple[float, float] | None = None
    contour: tuple[np.ndarray, float] | None = None
    quantity: str = ""  # what the colour scale measures, if the title does not say
    swatch: str = ""  # the colour that stands for this sheet in charts


def isolines(values: np.ndarray, pixels: np.ndarray, level: float, view: Viewport) -> np.ndarray:
    """(n, 2) points of the contours of the values at the pixels, with NaN between the lines."""
    known = np.where(pixels == EMPTY, np.nan, values)
    contours = contourpy.contour_generator(*view.centres(), known, line_type="ChunkCombinedNan")
    points: Any = contours.lines(level)[0][0]
    return np.empty((0, 2)) if points is None else points.astype(np.float32)


def scale_sheet(
    title: str, remark: str, values: np.ndarray, colours: Sequence[str], low: float, high: float
) -> Sheet:
    return Sheet(title, remark, continuous(values, colours, low, high), limits=(low, high))


def continuous(values: np.ndarray, colours: Sequence[str], low: float, high: float) -> Layer:
    def code(shown: np.ndarray) -> np.ndarray:
        share = ((shown - low) / (high - low or 1)).clip(0, 1)
        return np.nan_to_num(share * (LEVELS - 1) + 0.5, nan=-1)

    picks = np.linspace(0, len(colours) - 1, LEVELS).round().astype(int)
    return Layer(values, [colours[i] for i in picks], code)


def above(values: np.ndarray, level: float, colour: str) -> Layer:
    def code(shown: np.ndarray) -> np.ndarray:
        return (shown > np.float32(level)).astype(np.int8) - np.isnan(shown)

    return Layer(values, [palette.NEUTRAL, colour], code)


def extremes(values: np.ndarray) -> tuple[float, float]:
    known = values[np.isfinite(values)]
    return (float(known.min()), float(known.max())) if known.size else (0.0, 1.0)
