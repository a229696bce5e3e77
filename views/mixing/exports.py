"""The files that the Mixing page gives out."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from regimescope.analysis.progress import Progress
from regimescope.data.mixing_files import model_dataset, write_features, write_run
from regimescope.views.mixing import curves, steps
from regimescope.views.mixing.recipes import mixing_recipe
from regimescope.views.mixing.result import Result
from regimescope.views.share import File, Write, figure_files, maps_writer

if TYPE_CHECKING:
    from regimescope.views.mixing.mixing_page import MixingPage


def _features(result: Result, frame: int, path: Path, progress: Progress) -> None:
    model = model_dataset(result.fit.tucker, result.subject.array.coords)
    write_features(path, model.assign_attrs(error=result.fit.error, seed=result.seed))


def _tensor(result: Result, frame: int, path: Path, progress: Progress) -> None:
    if run := result.subject.run:
        write_run(path, run.to_dataset())
    else:
        result.subject.array.to_netcdf(path)


def _curves(result: Result, frame: int, path: Path, progress: Progress) -> None:
    from regimescope.views.figures import charts_figure

    charts_figure([curves.feature_chart(result, name) for name in curves.STATISTICS]).save(path)


def _report(result: Result, frame: int, path: Path, progress: Progress) -> None:
    from regimescope.views.mixing.report import mixing_report

    search = steps.searched(result.origin, result.seed, progress=progress)
    mixing_report(result, search, frame).save(path, mixing_recipe(result).command)


def mixing_files(page: "MixingPage") -> list[File]:
    def finished(write: Callable[..., None]) -> Callable[[], Write | None]:
        return lambda: partial(write, page.result, page.player.frame) if page.result else None

    return [
        *figure_files("Fields", "fields", partial(maps_writer, page.fields)),
        *figure_files("Features", "features", partial(maps_writer, page.features)),
        *figure_files("Curves", "curves", finished(_curves)),
        ("Compressed model", "features.nc", finished(_features)),
        ("Whole tensor", "run.nc", finished(_tensor)),
        ("Report", "report.html", finished(_report)),
    ]
