"""What the Regimes page gives out. Each writer holds what was shown when it was asked for."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from regimescope.analysis.flame import applied_tables, label_tables, save_model, score_table
from regimescope.analysis.progress import Progress
from regimescope.data.export import write_csv, write_labels
from regimescope.views.flame import recipes
from regimescope.views.recipe import Recipe
from regimescope.views.share import Write, maps_writer

if TYPE_CHECKING:
    from regimescope.views.flame.regimes_page import RegimesPage


def _labels(page: "RegimesPage") -> Write | None:
    if not page.shown:
        return None
    found, predicted = page.shown.found, page.predicted
    snapshot = found.ask.snapshot

    def write(path: Path, progress: Progress) -> None:
        if predicted and predicted.trained is None:
            parts = applied_tables(predicted.model, found.flame, snapshot, progress)
        else:
            parts = label_tables(
                found.regimes, predicted.trained if predicted else None, snapshot, progress
            )
        write_labels(parts, found.flame, snapshot, path)

    return write


def _model(page: "RegimesPage") -> Write | None:
    predicted = page.predicted
    return (lambda path, _: save_model(predicted.model, path)) if predicted else None


def _scores(page: "RegimesPage") -> Write | None:
    trained = page.predicted.trained if page.predicted else None
    return (lambda path, _: write_csv([score_table([trained])], path)) if trained else None


def _report(page: "RegimesPage") -> Write | None:
    if not (page.shown and page.predicted):
        return None
    found, trained = page.shown.found, page.predicted.trained
    thresholds = [page.state.threshold_of(name) for name in page.shown.markers]
    maps = page.shown.plane, page.maps.sheets, page.maps.viewport
    recipe = regimes_recipe(page)

    def write(path: Path, progress: Progress) -> None:
        from regimescope.views.figures import maps_figure
        from regimescope.views.flame.report import flame_report

        computed = found.ask.case.pressure is not None
        report = flame_report(
            found.regimes, trained, found.ask.snapshot, thresholds, maps_figure(*maps), computed
        )
        report.save(path, recipe.command if recipe else "")

    return write


def regimes_files(page: "RegimesPage") -> list[tuple[str, str, Callable[[], Write | None]]]:
    return [
        ("Maps as PNG", "regimes.png", partial(maps_writer, page.maps)),
        ("Maps as SVG", "regimes.svg", partial(maps_writer, page.maps)),
        ("Labels as CSV", "labels.csv", partial(_labels, page)),
        ("Labels as VTK", "labels.vtu", partial(_labels, page)),
        ("Scores as CSV", "scores.csv", partial(_scores, page)),
        ("Model", "model.nc", partial(_model, page)),
        ("Report", "report.html", partial(_report, page)),
    ]


def regimes_recipe(page: "RegimesPage") -> Recipe | None:
    if not page.shown:
        return None
    thresholds = [page.state.threshold_of(name) for name in page.shown.markers]
    return recipes.regimes_recipe(
        page.shown.found, page.store.inputs, page.store.state.noise / 100, thresholds
    )
