"""Line charts, described once and drawn by Bokeh on screen or by Matplotlib on paper."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike


@dataclass(frozen=True, eq=False)
class Series:
    """A curve. `band` is its (low, high) spread."""

    label: str
    x: ArrayLike
    y: ArrayLike
    colour: str
    dashed: bool = False
    dots: bool = False
    band: tuple[ArrayLike, ArrayLike] | None = None


@dataclass(frozen=True, eq=False)
class Chart:
    """`mark` draws an upright line at that x."""

    title: str
    xlabel: str
    ylabel: str
    series: list[Series]
    logx: bool = False
    ylim: tuple[float, float] = (np.nan, np.nan)
    mark: float | None = None
