"""The tabs under the features."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from regimescope.analysis import mixing
from regimescope.views import markup, panes, typeset
from regimescope.views.chart_view import chart_row
from regimescope.views.maps import Maps
from regimescope.views.mixing import curves, exports, recipes, scoring, sheets, steps
from regimescope.views.mixing.result import Result
from regimescope.views.mixing.state import TABS
from regimescope.views.planes import Raster
from regimescope.views.share import ShareTab
from regimescope.views.tabs import ResultTab, Tab

if TYPE_CHECKING:
    from regimescope.views.mixing.mixing_page import MixingPage

FLOW_POINTS = 601
SIMULATIONS_ONLY = "This needs the simulation, so it is not available for a tensor from a file."


class MixingTab(ResultTab[Result]):
    """A sentence over a row of `charts` charts."""

    charts = 0

    def __init__(self, page: "MixingPage") -> None:
        super().__init__(page.visit.jobs, lambda: page.result)
        self.words = panes.html(min_height=26)
        self._views, self.row = chart_row(self.charts)
        self.view.extend([self.words, self.row])

    def say(self, sentence: str, charts: list | None = None) -> None:
        self.words.object = markup.note(sentence)
        self.row.visible = sentence != SIMULATIONS_ONLY
        for view, chart in zip(self._views, charts or (), strict=False):
            view.show(chart)


class RankTab(MixingTab):
    charts = 2

    def __init__(self, page: "MixingPage") -> None:
        super().__init__(page)
        self._table = panes.html(width=340)
        self.row.append(self._table)

    def build(self, result: Result) -> None:
        def show(search: mixing.Search) -> None:
            self.say(search.reason, curves.evidence_charts(search))
            self._table.object = markup.table(scoring.evidence_table(search.evidence))

        self.say("The evidence appears when the search for k has finished.")
        if result.thorough:
            self.later(
                "Searching for k",
                lambda progress: steps.searched(result.origin, result.seed, progress=progress),
                show,
            )


class ForecastTab(MixingTab):
    charts = 2

    def __init__(self, page: "MixingPage") -> None:
        super().__init__(page)
        self._maps = Maps(self.jobs, 3, "260px", aspect=1)
        self.view.append(self._maps.view)

    def build(self, result: Result) -> None:
        def show(forecast: mixing.Forecast) -> None:
            when = f"t = {typeset.number(forecast.t[-1])}"
            self.say(
                f"W is continued as a linear spline. At {when} its error is "
                f"{typeset.number(forecast.error[-1])}; "
                "continuing the last two frames in a straight line errs by "
                f"{typeset.number(forecast.baseline_error[-1])}.",
                curves.forecast_charts(forecast),
            )
            fields = {
                "Simulated": forecast.truth[-1],
                "NTFk forecast": mixing.reconstruction(forecast.tucker, -1),
                "Last two frames": forecast.baseline[-1],
            }
            self._maps.show(result.subject.plane)
            self._maps.paint_all(
                [
                    sheets.concentration(title, when, field, result.subject)
                    for title, field in fields.items()
                ]
            )

        self._maps.view.visible = result.subject.run is not None
        self.say("The forecast follows the final fit." if result.subject.run else SIMULATIONS_ONLY)
        if result.subject.run and result.thorough:
            self.later(
                "Forecasting",
                lambda progress: steps.forecast(
                    result.origin, result.ranks, result.seed, progress=progress
                ),
                show,
            )


class FlowTab(MixingTab):
    def __init__(self, page: "MixingPage") -> None:
        super().__init__(page)
        self._maps, self._legend = Maps(self.jobs, 4, "280px", aspect=1), panes.html()
        self._plane = Raster((FLOW_POINTS, FLOW_POINTS), (0, 1), (0, 1))
        self.row.append(panes.column(self._maps.view, self._legend))

    def build(self, result: Result) -> None:
        if (run := result.subject.run) is None:
            self.say(SIMULATIONS_ONLY)
            return

        def show(flow: mixing.Flow) -> None:
            self.say(
                "Averaged over a flip period. The flow carries nothing: "
                "it only sets the dispersion tensor D."
            )
            self._maps.show(self._plane)
            self._maps.paint_all(sheets.flow_sheets(flow))
            self._legend.object = self._maps.legend()

        self.later("Drawing", lambda _: mixing.flow_fields(run.parameters, FLOW_POINTS), show)


class FactorsTab(MixingTab):
    charts = 1

    def __init__(self, page: "MixingPage") -> None:
        super().__init__(page)
        self._maps = [Maps(self.jobs, 1, "232px", aspect=1) for _ in "HV"]
        self.row.extend(maps.view for maps in self._maps)

    def build(self, result: Result) -> None:
        self.say(
            "The model is the core multiplied by these three factors. Each column peaks at 1.",
            [curves.factor_chart(result)],
        )
        for maps, (plane, sheet) in zip(self._maps, sheets.factor_sheets(result), strict=True):
            maps.show(plane)
            maps.paint(0, sheet)


def tab_makers(page: "MixingPage") -> dict[str, Callable[[], Tab]]:
    makers: list[Callable[[], Tab]] = [
        *(partial(kind, page) for kind in (RankTab, ForecastTab, FlowTab, FactorsTab)),
        lambda: ShareTab(
            page.visit,
            exports.mixing_files(page),
            lambda: recipes.mixing_recipe(page.result) if page.result else None,
        ),
    ]
    return dict(zip(TABS, makers, strict=True))
