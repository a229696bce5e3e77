"""The Study page: one mixing parameter varied, and a finished sweep browsed."""

from dataclasses import replace
from functools import partial

import panel as pn

from regimescope.analysis import mixing
from regimescope.analysis.progress import Progress, part
from regimescope.views import controls, links, markup, palette, panes, typeset
from regimescope.views.chart_view import ChartView
from regimescope.views.controls import Choice
from regimescope.views.mixing.state import TITLES, MixingState
from regimescope.views.recipe import Recipe, as_arguments, as_options
from regimescope.views.share import ShareTab, Write
from regimescope.views.study.state import StudyState
from regimescope.views.study.steps import Varied, case_results, summary_of
from regimescope.views.study.sweep_plots import (
    RESULTS,
    clickable,
    sweep_figures,
    title_of,
)
from regimescope.views.visit import Visit


class StudyPage:
    def __init__(self, visit: Visit) -> None:
        self.visit, self.state = visit, visit.state(StudyState)
        visit.check_offered(self.state, "sweep", "sweep")
        self.states = [self.state]
        self.varied: Varied | None = None
        self._headline, self._legend = panes.html(height=28), panes.html(height=20)
        self._about, self._influence = panes.html(height=28), panes.html(width=420)
        self._plots = pn.Row(sizing_mode="stretch_width", height=290)
        most = max(map(len, mixing.PAPER_GRID.values()))
        self._charts = [ChartView(260) for _ in range(most)]
        self._buttons = [
            pn.widgets.Button(on_click=partial(self._open_varied, index), **controls.WIDE)
            for index in range(most)
        ]
        files = [
            (f"Curves as {kind.upper()}", f"study.{kind}", self._figure) for kind in ("png", "svg")
        ]
        self._share = ShareTab(visit, files, self.recipe)
        self.sidebar = self._sidebar()
        self.main = pn.Column(
            self._headline,
            pn.Row(*(chart.view for chart in self._charts), sizing_mode="stretch_width"),
            pn.Row(*self._buttons, sizing_mode="stretch_width"),
            self._legend,
            pn.Spacer(height=10),
            self._about,
            controls.tab_bar(self.state.param.result),
            self._plots,
            pn.Row(self._influence, self._share.view, sizing_mode="stretch_width"),
            sizing_mode="stretch_width",
        )
        self.state.param.watch(
            self._vary, [n for n in links.settings_of(self.state) if n not in ("sweep", "result")]
        )
        self.state.param.watch(self._browse, ["sweep", "result"])
        self._vary()
        self._browse()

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
        return pn.Column(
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
            sizing_mode="stretch_width",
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
            same = "A time step feels only the mean of the flips, so T changes nothing."
            remark = (
                same
                if name == "period"
                else (
                    "Small differences lie within the spread of the "
                    "restarts: open a case to see it."
                )
            )
            self._headline.object = markup.headline(TITLES[name], remark)
            for index, (view, button) in enumerate(zip(self._charts, self._buttons, strict=True)):
                view.view.visible = button.visible = index < len(cases)
            for index, chart in enumerate(varied.charts(statistic)):
                self._charts[index].show(chart)
                self._buttons[
                    index
                ].label = f"Open (yield {varied.results[index]['final_yield']:.3f})"
            most = max(int(result["k"]) for result in varied.results)
            self._legend.object = markup.legend(
                {f"T{p + 1}": palette.feature_colour(p) for p in range(most)}
            )
            self._share.refresh()

        self.visit.jobs.start("study", work, show, "Simulating")

    def _browse(self, *_: object) -> None:
        source, result = self.visit.sources.get(self.state.sweep), self.state.result

        def work(_: Progress) -> tuple:
            summary = summary_of(source)
            ranking = mixing.influence(summary, RESULTS[result](summary))
            return summary, ranking, sweep_figures(summary, result, list(ranking.index))

        def show(found: tuple) -> None:
            summary, ranking, figures = found
            failed = int(summary["failure"].astype(bool).sum())
            remark = f"{summary.sizes['case']:,} cases" + f", {failed:,} failed" * bool(failed)
            self._about.object = markup.headline(
                "The whole sweep",
                f"{remark}, the most influential parameter first. Click a dot to open its case.",
            )
            seed = int(summary.attrs.get("seed", 0))
            self._plots[:] = [
                clickable(plot, lambda row: self._open(mixing.case_parameters(summary, row), seed))
                for plot in figures
            ]
            table = ranking.map(typeset.percent).rename(
                index=title_of, columns={"main": "alone", "total": "with interactions"}
            )
            self._influence.object = markup.heading(
                "Share of the result's variance"
            ) + markup.table(table)

        self.visit.jobs.start("sweep", work, show, "Reading the sweep")

    def _open(self, case: mixing.Parameters, seed: int = 0) -> None:
        self.visit.state(MixingState).show_case(case, seed)
        self.visit.page = "mixing"

    def _figure(self) -> Write | None:
        from regimescope.views.figures import charts_figure

        if self.varied is None:
            return None
        charts = [replace(one, legend=True) for one in self.varied.charts(self.state.statistic)]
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
