"""The Compare scalars page: which few scalars are worth measuring."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import panel as pn

from regimescope.analysis.flame import Trained, score_table
from regimescope.analysis.progress import Progress, part
from regimescope.data.export import write_csv
from regimescope.views import controls, markup, panes
from regimescope.views.flame import recipes, scoring, sheets, steps
from regimescope.views.flame.ranking import Ranking, cards_of, subset_key
from regimescope.views.flame.sidebar import FlameControls
from regimescope.views.flame.state import CompareState
from regimescope.views.flame.store import FlameStore, Found
from regimescope.views.maps import Maps
from regimescope.views.planes import Plane
from regimescope.views.recipe import Recipe
from regimescope.views.share import File, ShareTab, Write, figure_files, maps_writer
from regimescope.views.visit import Visit

TALLEST = "max(240px, 100vh - 298px - var(--lesson))"


@dataclass(frozen=True, eq=False)
class Compared:
    found: Found
    plane: Plane
    inputs: tuple[str, ...]
    noise: float
    ranked: list[Trained]
    cards: dict[str, str]


def _remark(count: int, noise: float) -> str:
    scored = "scored on held-out cells " + (
        f"with {100 * noise:g}% noise" if noise else "without noise"
    )
    if count == 1:
        return f"One network, {scored}. Add scalars on the left to compare more."
    return f"{count} networks, {scored}. Click one to open it."


class ComparePage:
    def __init__(self, visit: Visit) -> None:
        self.visit, self.store = visit, visit.part(FlameStore)
        self.state = visit.state(CompareState)
        self.states = [self.store.state, self.state]
        self.compared: Compared | None = None
        self._active = False
        self._headline, self._legend = panes.html(height=28), panes.html(min_height=20)
        self._scores = panes.html(height=54)
        self._ranking = Ranking(lambda key: self.state.param.update(subset=key))
        self.maps = Maps(visit.jobs, 2, TALLEST, zoom=self.state, toolbar=True)
        self._share = ShareTab(visit, self._files(), self.recipe)
        opened = pn.Column(
            self.maps.view, self._legend, self._scores, styles={"flex": "0 0 46%", "min-width": "0"}
        )
        scroll = {
            "height": "max(420px, 100vh - 120px - var(--lesson))",
            "overflow-y": "auto",
            "flex": "1 1 0",
        }
        both = panes.row(pn.Column(self._ranking.view, styles=scroll), opened)
        self.main = panes.column(self._headline, both, controls.section("Export"), self._share.view)
        self.sidebar = self._sidebar()
        self.store.param.watch(self._compare, "found")
        self.store.state.param.watch(self._compare, ["inputs", "noise", "normal", "position"])
        self.state.param.watch(self._open, ["order", "size", "subset"])

    def _sidebar(self) -> pn.Column:
        shared = FlameControls(self.store)
        shared.inputs.widget.label = "Scalars to compare"
        return panes.column(
            *shared.flame,
            shared.inputs.widget,
            controls.slider(self.store.state.param.noise, throttled=True),
            controls.select(self.state.param.size),
            controls.select(self.state.param.order),
            pn.Spacer(height=6),
            shared.upload(),
            controls.fold("Advanced", shared.advanced),
        )

    def activate(self, active: bool) -> None:
        self._active = active
        self._compare()

    def _compare(self, *_: object) -> None:
        if not (self._active and (found := self.store.found)):
            return
        ask, inputs, noise = found.ask, self.store.inputs, self.store.noise
        place = self.store.place

        def work(progress: Progress) -> Compared:
            plane = steps.plane(ask, *place, "")
            ranked = steps.compared(ask.whole, inputs, noise, progress=part(progress, 0, 0.9))
            cards = cards_of(ranked, found.regimes, found.labels, ask.snapshot, plane)
            return Compared(found, plane, inputs, noise, ranked, cards)

        def show(compared: Compared) -> None:
            self.compared = compared
            self._open()
            self._share.refresh()

        def first(plane: Plane) -> None:
            if self.compared is None:
                self.maps.show(plane)
                self.maps.paint(0, sheets.clustering_sheet(found.regimes, found.labels))
                self.maps.caption(1, "Network", "training…")

        if self.compared is None:
            self._headline.object = markup.headline(
                ask.case.source.title, "Training a network for every subset…"
            )
            self.visit.jobs.start(
                "subset", lambda _: steps.plane(ask, *place, ""), first, "Drawing"
            )
        self.visit.jobs.start("compare", work, show, "Training")

    @property
    def listed(self) -> list[Trained]:
        """The subsets of the chosen size, in the chosen order."""
        ranked = self.compared.ranked if self.compared else []
        sized = [one for one in ranked if len(one.network.scalars) == self.state.size] or ranked
        return sorted(sized, key=lambda one: -np.nan_to_num(one.scores.summary()[self.state.order]))

    def _open(self, *_: object) -> None:
        if not (compared := self.compared):
            return
        found, listed = compared.found, {subset_key(one): one for one in self.listed}
        chosen = listed.get(self.state.subset) or self.listed[0]
        self._headline.object = markup.headline(
            found.ask.case.source.title, _remark(len(listed), compared.noise)
        )
        self._ranking.show({key: compared.cards[key] for key in listed}, subset_key(chosen))

        def work(progress: Progress) -> np.ndarray:
            return chosen.network.label_snapshot(
                found.flame, found.ask.snapshot, found.ask.settings.region, progress
            )

        def show(rows: np.ndarray) -> None:
            sheet = sheets.network_sheet(found.regimes.classifier, chosen.network.scalars, rows)
            differs = (rows[0] != found.labels) & (rows[0] >= 0) & (found.labels >= 0)
            self.maps.show(compared.plane)
            self.maps.paint(0, sheets.clustering_sheet(found.regimes, found.labels))
            self.maps.paint(1, sheets.marked(sheet, differs, "differs from the clustering"))
            self._legend.object = self.maps.legend()
            self._scores.object = markup.scores(scoring.network_items(chosen)[:3])

        self.visit.jobs.start("subset", work, show, "Labelling")

    def recipe(self) -> Recipe | None:
        one = self.compared
        return recipes.compare_recipe(one.found, one.inputs, one.noise) if one else None

    def _files(self) -> list[File]:
        def scores() -> Write | None:
            listed = self.listed
            return (lambda path, _: write_csv([score_table(listed)], path)) if listed else None

        def ranking() -> Write | None:
            from regimescope.views.flame.plots import ranking_figure

            listed = self.listed
            return (lambda path, _: ranking_figure(listed).save(path)) if listed else None

        return [
            ("Scores as CSV", "scores.csv", scores),
            *figure_files("Ranking", "ranking", ranking),
            *figure_files("Maps", "subset", partial(maps_writer, self.maps)),
        ]
