"""The lower half of the Study page: a finished sweep, and what decides each of its results."""

from collections.abc import Callable
from functools import partial

import panel as pn

from regimescope.analysis import mixing
from regimescope.analysis.progress import Progress
from regimescope.views import controls, markup, panes, typeset
from regimescope.views.study.state import StudyState
from regimescope.views.study.steps import summary_of
from regimescope.views.study.sweep_plots import RESULTS, SweepPlots, title_of
from regimescope.views.visit import Visit

GUIDE = "the most influential parameter first. The line joins the means. Click a dot to open it."


class SweepView:
    """`opened` is given the parameters and the seed of a case that the visitor picks."""

    def __init__(self, visit: Visit, opened: Callable[[mixing.Parameters, int], None]) -> None:
        self._visit, self._state, self._opened = visit, visit.state(StudyState), opened
        self._plots: SweepPlots | None = None
        self._about, self._influence = panes.html(height=28), panes.html(width=440)
        self._row = panes.row(height=290)
        buttons = (
            pn.widgets.Button(
                label=f"Open the {word} case", on_click=partial(self._open_extreme, sign)
            )
            for word, sign in (("lowest", -1), ("highest", 1))
        )
        self.view = panes.column(
            self._about,
            controls.tab_bar(self._state.param.result),
            self._row,
            panes.row(self._influence, *buttons),
        )
        self._state.param.watch(self._load, "sweep")
        self._state.param.watch(self._draw, "result")
        self._load()

    def _load(self, *_: object) -> None:
        source = self._visit.sources.get(self._state.sweep)

        def work(_: Progress) -> SweepPlots:
            return SweepPlots(summary_of(source), self._open)

        def show(plots: SweepPlots) -> None:
            self._plots, summary = plots, plots.summary
            failed = int(summary["failure"].astype(bool).sum())
            count = f"{summary.sizes['case']:,} cases" + f", {failed:,} failed" * bool(failed)
            islands = plots.islands()
            remark = (
                f"{count}, {GUIDE}" if islands else "No parameter varies in it, so it has no plots."
            )
            self._about.object = markup.headline("The whole sweep", remark)
            self._draw()
            self._row[:] = islands

        self._visit.jobs.start("sweep", work, show, "Reading the sweep")

    def _draw(self, *_: object) -> None:
        if plots := self._plots:
            result = self._state.result
            ranking = mixing.influence(plots.summary, RESULTS[result](plots.summary))
            plots.show(result, list(ranking.index))
            table = ranking.map(typeset.percent).rename(
                index=title_of, columns={"main": "alone", "total": "with interactions"}
            )
            heading = markup.heading("Share of the result's variance")
            self._influence.object = heading + markup.table(table)

    def _open_extreme(self, sign: int, _: object) -> None:
        if self._plots:
            values = RESULTS[self._state.result](self._plots.summary).to_series().dropna()
            if len(values):
                self._open(int((sign * values).idxmax()))

    def _open(self, case: int) -> None:
        if self._plots:
            summary = self._plots.summary
            self._opened(mixing.case_parameters(summary, case), int(summary.attrs.get("seed", 0)))
