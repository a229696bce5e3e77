"""The Study page: one mixing parameter varied, and a finished sweep browsed."""

from functools import partial

import panel as pn

from regimescope.analysis import mixing
from regimescope.analysis.progress import Progress, part
from regimescope.views import controls, links, markup, panes
from regimescope.views.chart_view import ChartView
from regimescope.views.controls import Choice
from regimescope.views.mixing.state import TITLES, MixingState
from regimescope.views.recipe import Recipe, as_arguments, as_options
from regimescope.views.share import ShareTab, Write, figure_files
from regimescope.views.study.state import StudyState
from regimescope.views.study.steps import Varied, case_results
from regimescope.views.study.sweep_view import SweepView
from regimescope.views.visit import Visit

FLIPS = "A time step feels only the mean of the flips, so T changes nothing."
RESTARTS = (
    "One case a chart. Small differences lie within the spread of the restarts: open a case to "
    "see it."
)


class StudyPage:
    def __init__(self, visit: Visit) -> None:
        self.visit, self.state = visit, visit.state(StudyState)
        visit.check_offered(self.state, "sweep", "sweep")
        self.states = [self.state]
        self.varied: Varied | None = None
        self._headline = panes.html(height=28)
        most = max(map(len, mixing.PAPER_GRID.values()))
        self._charts = [ChartView("270px") for _ in range(most)]
        self._buttons = [
            pn.widgets.Button(on_click=partial(self._open_varied, index), **controls.WIDE)
            for index in range(most)
        ]
        self._share = ShareTab(visit, figure_files("Curves", "study", self._figure), self.recipe)
        self.sidebar = self._sidebar()
        self.main = panes.column(
            self._headline,
            panes.row(*(chart.view for chart in self._charts)),
            panes.row(*self._buttons, margin=(0, 0, 16, 0)),
            SweepView(visit, self._open).view,
            controls.section("Export the curves"),
            self._share.view,
        )
        self.state.param.watch(
            self._vary, [n for n in links.settings_of(self.state) if n not in ("sweep", "result")]
        )
        self._vary()

    def activate(self, active: bool) -> None:
        """Only this page's own controls start its work, so there is nothing to hold back."""

    def _open_varied(self, index: int, _: object) -> None:
        if self.varied:
            self._open(self.varied.cases[index])

    def _sidebar(self) -> pn.Column:
        visit, p = self.visit, self.state.param
        fixed = {name: controls.select(p[name]) for name in mixing.PAPER_GRID}
        sweep = Choice.of(pn.widgets.Select, p.sweep)

        def follow(*_: object) -> None:
            sweep.offer({"The paper's 2,000 cases": "", **visit.offered("sweep")}, self.state.sweep)
            for name, widget in fixed.items():
                widget.disabled = name == self.state.vary

        def receive(key: str) -> None:
            self.state.sweep = key

        visit.param.watch(follow, "sources")
        p.watch(follow, ["vary", "sweep"])
        follow()
        hint = markup.note("The summary.nc that `regimescope sweep` leaves in its folder.")
        return panes.column(
            controls.select(p.vary),
            controls.select(p.statistic),
            controls.select(p.solver),
            controls.section("The others, fixed"),
            *fixed.values(),
            pn.Spacer(height=6),
            sweep.widget,
            controls.fold(
                "Open your own sweep",
                lambda: [visit.array_dropper("sweep", receive), panes.html(hint)],
            ),
        )

    def _vary(self, *_: object) -> None:
        name, cases, statistic = self.state.vary, self.state.cases, self.state.statistic
        axes = self.state.axes

        def work(progress: Progress) -> Varied:
            stages = (
                part(progress, i / len(cases), (i + 1) / len(cases)) for i in range(len(cases))
            )
            results = [
                case_results(c.canonical(), progress=s) for c, s in zip(cases, stages, strict=True)
            ]
            return Varied(name, axes, cases, results)

        def show(varied: Varied) -> None:
            self.varied = varied
            caveat = FLIPS if name == "period" else RESTARTS
            self._headline.object = markup.headline(
                f"Features against {TITLES[name].split()[-1]}", caveat
            )
            for index, (view, button) in enumerate(zip(self._charts, self._buttons, strict=True)):
                view.view.visible = button.visible = index < len(cases)
            for index, chart in enumerate(varied.charts(statistic)):
                self._charts[index].show(chart)
                final_yield = varied.results[index]["final_yield"]
                self._buttons[index].label = f"Open (yield {final_yield:.3f})"
            self._share.refresh()

        self.visit.jobs.start("study", work, show, "Simulating")

    def _open(self, case: mixing.Parameters, seed: int = 0) -> None:
        self.visit.state(MixingState).show_case(case, seed)
        self.visit.page = "mixing"

    def _figure(self) -> Write | None:
        from regimescope.views.figures import charts_figure

        if self.varied is None:
            return None
        charts = self.varied.charts(self.state.statistic)
        return lambda path, _: charts_figure(charts, 3).save(path)

    def recipe(self) -> Recipe | None:
        if (varied := self.varied) is None:
            return None
        axes = varied.axes
        lines = [
            "from regimescope.analysis import mixing",
            "",
            f"cases = mixing.grid({as_arguments(axes)})",
            "result = [mixing.study_case(case) for case in cases]",
        ]
        return Recipe(["sweep", *as_options(axes), "--out", "study"], lines)
