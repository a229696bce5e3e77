"""What the Regimes page gives out. Each writer holds what was shown when it was asked for."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from regimescope.analysis.flame import applied_tables, label_tables, save_model, score_table
from regimescope.analysis.progress import Progress
from regimescope.data.export import write_csv, write_labels
from regimescope.views.flame import recipes
from regimescope.views.recipe import Recipe
from regimescope.views.share import File, Write, figure_files, maps_writer

if TYPE_CHECKING:
    from regimescope.views.flame.regimes_page import RegimesPage


def _labels(page: "RegimesPage") -> Write | None:
    if not page.shown:
        return None
    found, predicted = page.shown.found, page.network.predicted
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
    predicted = page.network.predicted
    return (lambda path, _: save_model(predicted.model, path)) if predicted else None


def _scores(page: "RegimesPage") -> Write | None:
    trained = page.network.predicted.trained if page.network.predicted else None
    return (lambda path, _: write_csv([score_table([trained])], path)) if trained else None


def _report(page: "RegimesPage") -> Write | None:
    if not (page.shown and page.network.predicted):
        return None
    found, trained = page.shown.found, page.network.predicted.trained
    thresholds = page.thresholds
    maps = page.shown.plane, page.maps.sheets, page.maps.viewport
    recipe = regimes_recipe(page)

    def write(path: Path, progress: Progress) -> None:
        from regimescope.views.figures import maps_figure
        from regimescope.views.flame.report import flame_report

        computed = found.computed_heat_release
        report = flame_report(
            found.regimes, trained, found.ask.snapshot, thresholds, maps_figure(*maps), computed
        )
        report.save(path, recipe.command if recipe else "")

    return write


def regimes_files(page: "RegimesPage") -> list[File]:
    return [
        *figure_files("Maps", "regimes", partial(maps_writer, page.maps)),
        ("Labels as CSV", "labels.csv", partial(_labels, page)),
        ("Labels as VTK", "labels.vtu", partial(_labels, page)),
        ("Scores as CSV", "scores.csv", partial(_scores, page)),
        ("Model", "model.nc", partial(_model, page)),
        ("Report", "report.html", partial(_report, page)),
    ]


def regimes_recipe(page: "RegimesPage") -> Recipe | None:
    if not page.shown:
        return None
    found, predicted = page.shown.found, page.network.predicted
    if predicted and predicted.file:
        return recipes.apply_recipe(found, predicted.file)
    return recipes.regimes_recipe(found, page.store.inputs, page.store.noise, page.thresholds)
