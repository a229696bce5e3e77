"""A flame's scalar on a slice over time, as a tensor for NTFk."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import xarray as xr

from regimescope.analysis.flame import Regimes
from regimescope.analysis.progress import Progress, silent
from regimescope.views.flame import layout
from regimescope.views.planes import EMPTY, Viewport

if TYPE_CHECKING:
    from regimescope.views.flame.regimes_page import RegimesPage

POINTS = 96


def slice_tensor(
    regimes: Regimes,
    scalar: str,
    place: tuple[str | None, float],
    view: Viewport,
    progress: Progress = silent,
) -> xr.DataArray:
    """The scalar on (t, x, y), at evenly spaced points of the view, in mm; NaN off the domain."""
    view, snapshots = Viewport(view.x, view.y, POINTS, POINTS), regimes.flame.snapshots
    frames, pixels = [], {}
    for index, snapshot in enumerate(snapshots):
        progress(index / len(snapshots), "Slicing the snapshots")
        if id(snapshot.geometry) not in pixels:
            pixels[id(snapshot.geometry)] = (
                layout.flame_plane(regimes.flame, (), index, *place).pixels(view).T
            )
        rows = pixels[id(snapshot.geometry)]
        values = layout.read_column(regimes.flame, index, scalar)
        frames.append(np.where(rows == EMPTY, np.float32("nan"), values[rows]))
    x, y = view.centres()
    return xr.DataArray(np.array(frames), {"t": regimes.flame.times, "x": x, "y": y}, name=scalar)


def send_to_ntfk(page: "RegimesPage") -> None:
    """Open the first map's scalar, as zoomed and sliced, on the Mixing page."""
    from regimescope.views.mixing.state import MixingState

    if (shown := page.shown) is None:
        return
    visit, place, view = page.visit, page.store.place, page.maps.viewport
    path = visit.new_folder() / f"{shown.scalar}-over-time.nc"

    def work(progress: Progress) -> Path:
        slice_tensor(shown.found.regimes, shown.scalar, place, view, progress).to_netcdf(
            path, engine="scipy"
        )
        return path

    def show(path: Path) -> None:
        key = visit.add_source(path.name, path, path.parent, "tensor")
        visit.state(MixingState).param.update(tensor=key, k=0, m=0, n=0)
        visit.page = "mixing"

    visit.jobs.start("tensor", work, show, "Slicing the snapshots")
