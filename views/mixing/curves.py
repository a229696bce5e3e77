"""The charts of a tensor's features."""

import numpy as np
import pandas as pd

from regimescope.analysis import mixing
from regimescope.views import palette
from regimescope.views.charts import Chart, Series
from regimescope.views.mixing.result import Result
from regimescope.views.palette import feature_colour

STATISTICS = {"mean": "Mean", "max": "Maximum"}


def feature_series(x: np.ndarray, curves: np.ndarray) -> list[Series]:
    """T1, T2, … from the columns of [x, k] curves."""
    return [Series(f"T{p + 1}", x, curve, feature_colour(p)) for p, curve in enumerate(curves.T)]


def feature_chart(result: Result, statistic: str) -> Chart:
    """Each feature's "mean" or "max" over space, in a band that holds every restart."""
    times, curves = result.subject.times, f"{statistic}_curves"
    title = STATISTICS[statistic]
    if result.invariants:
        series = feature_series(times, getattr(result.invariants, curves))
    else:
        band = getattr(result.fit, curves)()
        series = [
            Series(one.label, times, one.y, one.colour, band=(low, high))
            for one, low, high in zip(
                feature_series(times, band.best), band.low.T, band.high.T, strict=True
            )
        ]
    if result.complete:
        title += " (dashed: all mechanisms on)"
        others = feature_series(times, getattr(result.complete, curves)().best)
        series += [Series("", times, one.y, one.colour, dashed=True) for one in others]
    elif result.thorough and not result.invariants:
        title += " (band: all restarts)"
    return Chart(title, "time t", f"{statistic} of {result.subject.quantity}", series)


def evidence_charts(search: mixing.Search) -> list[Chart]:
    table = pd.DataFrame(search.evidence)

    def series(label: str, values: pd.Series, main: bool) -> Series:
        colour = palette.REGIMES["combustion"] if main else palette.LINE
        return Series(label, table["k"], values, colour, dashed=not main, dots=True)

    errors = [
        series("best restart", 100 * table["error"], True),
        series("least possible", 100 * table["floor"], False),
    ]
    alike = [
        series("minimum", table["min_silhouette"], True),
        series("mean", table["mean_silhouette"], False),
    ]
    return [
        Chart(
            "Reconstruction error",
            "features k",
            "error (%)",
            errors,
            ylim=(0, np.nan),
            mark=search.k,
        ),
        Chart(
            "Agreement of the restarts",
            "features k",
            "silhouette",
            alike,
            mark=search.k,
        ),
    ]


def forecast_charts(forecast: mixing.Forecast) -> list[Chart]:
    ours, rival = palette.REGIMES["combustion"], palette.FEATURES[4]
    t, baseline = forecast.t, "last two frames"
    means = [
        Series("simulated", t, forecast.truth_mean, palette.LINE),
        Series("NTFk forecast", t, forecast.mean, ours),
        Series(baseline, t, forecast.baseline_mean, rival, dashed=True),
    ]
    errors = [
        Series("NTFk forecast", t, forecast.error, ours),
        Series(baseline, t, forecast.baseline_error, rival, dashed=True),
    ]
    return [
        Chart("Blind forecast of the mean", "time t", "mean of product C", means),
        Chart("Error of the forecast field", "time t", "2-norm over the nodes", errors),
    ]


def factor_chart(result: Result) -> Chart:
    series = feature_series(result.subject.times, result.fit.tucker.factors[0])
    return Chart("Temporal factor W", "time t", "W", series)
