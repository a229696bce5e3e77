"""The Mixing page: a simulation or a tensor, its reconstruction, and its temporal features."""

from dataclasses import replace

from regimescope.analysis.mixing import Parameters
from regimescope.analysis.progress import Progress
from regimescope.data.errors import InputError
from regimescope.views import links, markup, panes
from regimescope.views.chart_view import ChartView
from regimescope.views.jobs import batched
from regimescope.views.maps import Maps
from regimescope.views.mixing import curves, scoring, sheets, steps
from regimescope.views.mixing.mixing_sidebar import mixing_sidebar
from regimescope.views.mixing.mixing_tabs import tab_makers
from regimescope.views.mixing.player import Player
from regimescope.views.mixing.result import Result
from regimescope.views.mixing.state import LOOKS, MixingState
from regimescope.views.strip import AROUND, AXIS, GAP
from regimescope.views.tabs import Tabs
from regimescope.views.visit import Visit

SIDE = "max(150px, 50vh - 222px - var(--lesson) / 2)"
NARROWEST = 140  # px for a map and its gap; below that, the curves go under the maps


class MixingPage:
    def __init__(self, visit: Visit) -> None:
        self.visit, self.state = visit, visit.state(MixingState)
        visit.check_offered(self.state, "tensor", "tensor")
        self.states = [self.state]
        self.result: Result | None = None
        self._active = False
        self._finished: dict | None = None
        self._headline, self._legend = panes.html(height=28), panes.html(min_height=20)
        self._scores, self._owed = panes.html(height=54), panes.html(height=54, visible=False)
        self.player = Player(self._paint, lambda moment: self.state.param.update(moment=moment))
        self.fields, self.features = (
            Maps(visit.jobs, 3, SIDE, zoom=self.state, aspect=1) for _ in range(2)
        )
        self._charts = [ChartView(f"calc({SIDE} + {AROUND}px)", "300px") for _ in curves.STATISTICS]
        self.tabs = Tabs(self.state.param.tab, tab_makers(self))
        self.sidebar = mixing_sidebar(self)
        self._maps = panes.column(self.fields.view, self.features.view)
        self._make_room(3)
        charts = panes.row(
            *(chart.view for chart in self._charts),
            styles={"flex": "1 1 300px", "flex-wrap": "wrap", "align-content": "start"},
            margin=(0, 0, 0, 8),
        )
        self.main = panes.column(
            self._headline,
            self.player.view,
            panes.row(self._maps, charts, styles={"flex-wrap": "wrap"}),
            self._legend,
            self._scores,
            self._owed,
            self.tabs.view,
        )
        self.state.param.watch(lambda _: self._paint(), "peaks")
        self.state.param.watch(self._changed, list(self._asked))
        self.state.param.watch(self._seek, "moment")

    def _make_room(self, count: int) -> None:
        self._maps.styles = {
            "flex": f"100 1 {count * NARROWEST + AXIS}px",
            "max-width": f"calc({count} * ({SIDE} + {GAP}px) + {AXIS}px)",
            "min-width": "0",
        }

    def activate(self, active: bool) -> None:
        was, self._active = self._active, active
        if not active:
            self.player.pause()
        elif not was and self._finished != self._asked:
            self._start()

    @property
    def _asked(self) -> dict:
        """The settings that the result depends on."""
        return {k: v for k, v in links.values(self.state).items() if k not in LOOKS}

    def _changed(self, *_: object) -> None:
        self.visit.notify("")
        self._start()

    def _start(self) -> None:
        """Show a quick fit, then replace it with the thorough one."""
        if not self._active:
            return
        state, jobs, asked = self.state, self.visit.jobs, self._asked
        try:
            origin = self.visit.sources[state.tensor] if state.tensor else state.parameters
        except InputError as error:
            self._fall_back()
            self.visit.notify(str(error))
            return
        case = origin if isinstance(origin, Parameters) else None
        complete = state.complete if case and case != state.complete else None
        ranks, seed = (state.k, state.m, state.n), state.seed
        invariants, galerkin = state.invariants and case, state.galerkin and case

        def quick(progress: Progress) -> Result:
            subject = steps.subject(origin, progress=progress)
            fit = steps.fitted(origin, ranks, seed, False, progress=progress)
            result = Result(origin, ranks, seed, subject, fit)
            if case and galerkin:
                plain = steps.simulated(replace(case, solver="galerkin"), progress=progress)
                result = replace(result, galerkin=plain)
            return result

        def thorough(first: Result, progress: Progress) -> Result:
            fit = steps.fitted(origin, ranks, seed, True, progress=progress)
            result = replace(first, fit=fit, whiteness=steps.whiteness(origin, ranks, seed))
            if complete:
                other = steps.fitted(complete, (fit.k, 0, 0), seed, True, progress=progress)
                result = replace(result, complete=other)
            if case and invariants:
                route = steps.through_invariants(case, fit.rank, seed, progress=progress)
                result = replace(result, invariants=route)
            return result

        def show_thorough(result: Result) -> None:
            self._finished = asked
            self._show(result)

        def show_quick(first: Result) -> None:
            step = "Fitting from more starts" if ranks[0] else "Searching for k"
            before = self.result
            self._finished, self._owed.visible = None, complete is not None
            jobs.start(
                "mixing", lambda progress: thorough(first, _as(step, progress)), show_thorough, step
            )
            if self.result is before:
                self._show(first)

        if self.result is None:
            self._headline.object = markup.headline("A + B → C", "Simulating…")
        jobs.start(
            "mixing", quick, show_quick, "Simulating" if case else "Reading", self._fall_back
        )

    def _fall_back(self) -> None:
        """With nothing on show, as after a link that cannot be met, try the defaults."""
        if self.result is None:
            self.state.param.update(links.defaults(self.state))

    def _show(self, result: Result) -> None:
        self.result, subject = None, result.subject
        self.player.load(subject.times, self.state.moment)
        self.result = result
        automatic = "chosen by the search" if result.thorough else "a first guess, from one start"
        how = "given" if result.ranks[0] else automatic
        remark = " ".join([f"k = {result.fit.k}, {how}.", *subject.data.notes])
        self._headline.object = markup.headline(subject.name, remark)
        self._scores.object = markup.scores(scoring.score_items(result))
        self._owed.object = markup.scores(scoring.owed_items(result))
        self._make_room(max(result.fit.k, 4 if result.galerkin else 3))
        for maps in (self.fields, self.features):
            maps.show(
                subject.plane,
                keep_view=maps.plane is not None and maps.plane.home == subject.plane.home,
            )
        for view, name in zip(self._charts, curves.STATISTICS, strict=True):
            view.show(curves.feature_chart(result, name))
        self._paint()
        self._legend.object = self.fields.legend()
        self.tabs.refresh()

    def _seek(self, *_: object) -> None:
        if self.result:
            self.player.load(self.result.subject.times, self.state.moment)

    @batched()
    def _paint(self) -> None:
        if (result := self.result) is None:
            return
        frame = self.player.frame
        self.fields.paint_all(sheets.field_sheets(result, frame))
        self.features.paint_all(sheets.feature_sheets(result, None if self.state.peaks else frame))
        for view in self._charts:
            view.mark(float(result.subject.times[frame]))


def _as(step: str, progress: Progress) -> Progress:
    return lambda done, _: progress(done, step)
