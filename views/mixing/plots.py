"""A run's figures for paper, in one call each."""

from regimescope.analysis.mixing import Fit, Run
from regimescope.views.figures import Figure, charts_figure, maps_figure
from regimescope.views.mixing import curves, sheets
from regimescope.views.mixing.result import Result, subject_of_run


def _result(run: Run, fit: Fit) -> Result:
    return Result(run.parameters, fit.rank, 0, subject_of_run(run), fit)


def fields_figure(run: Run, fit: Fit, frame: int = -1) -> Figure:
    """The product, its reconstruction and the residual at one frame."""
    result = _result(run, fit)
    return maps_figure(result.subject.plane, sheets.field_sheets(result, frame))


def features_figure(run: Run, fit: Fit, frame: int | None = -1) -> Figure:
    """T1…Tk at one frame; or with None, each at its own peak."""
    result = _result(run, fit)
    return maps_figure(result.subject.plane, sheets.feature_sheets(result, frame))


def curves_figure(run: Run, fit: Fit) -> Figure:
    """The mean and the maximum of each feature against time."""
    result = _result(run, fit)
    return charts_figure([curves.feature_chart(result, name) for name in curves.STATISTICS])
