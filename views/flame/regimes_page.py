"""The Regimes page: a scalar, the clustering, the network and a threshold, side by side."""

from dataclasses import dataclass, replace

import numpy as np
import panel as pn

from regimescope.analysis.flame import Model, Trained, load_model
from regimescope.analysis.flame.takeno import why_no_flame_index
from regimescope.analysis.flame.thresholds import Marker, markers_of
from regimescope.analysis.progress import Progress, part
from regimescope.views import links, markup, panes, typeset
from regimescope.views.flame import layout, scoring, sheets, steps
from regimescope.views.flame.regimes_sidebar import regimes_sidebar
from regimescope.views.flame.regimes_tabs import tab_makers
from regimescope.views.flame.state import RegimesState
from regimescope.views.flame.store import FlameStore, Found
from regimescope.views.maps import Maps
from regimescope.views.planes import EMPTY, MM, Plane
from regimescope.views.tabs import Tabs
from regimescope.views.visit import Visit

SCALAR, CLUSTERING, NETWORK, THRESHOLD = range(4)
HINT = "Point at a map to read a cell. Drag to select, click to clear, Ctrl + wheel to zoom."


@dataclass(frozen=True, eq=False)
class Shown:
    """What the maps show. `columns` are the scalars of the first map and of the read-out."""

    found: Found
    plane: Plane
    scalar: str
    columns: dict[str, np.ndarray]
    markers: dict[str, Marker]
    flame_index: np.ndarray | None


@dataclass(frozen=True, eq=False)
class Predicted:
    """A network's labels. One that was trained on another flame has an `agreement`, not scores."""

    found: Found
    model: Model
    rows: np.ndarray
    noise: float = 0.0
    trained: Trained | None = None
    agreement: float = np.nan


class RegimesPage:
    def __init__(self, visit: Visit) -> None:
        self.visit, self.store = visit, visit.part(FlameStore)
        self.state = visit.state(RegimesState)
        self.states = [self.store.state, self.state]
        self.shown: Shown | None = None
        self.predicted: Predicted | None = None
        self.model: Model | None = None
        self.selection: np.ndarray | None = None
        self._active = False
        self._headline, self._legend = panes.html(height=28), panes.html(min_height=20)
        self._readout, self._scores = (
            panes.html(markup.line(HINT), height=20),
            panes.html(height=54),
        )
        self.maps = Maps(
            visit.jobs, 4, "max(330px, 100vh - 262px - var(--lesson))", self.hover, self.select
        )
        self.tabs = Tabs(self.state.param.tab, tab_makers(self))
        self.sidebar = regimes_sidebar(self)
        parts = self._headline, self.maps.view, self._legend, self._readout, self._scores
        self.main = pn.Column(*parts, self.tabs.view, sizing_mode="stretch_width")
        self._watch()

    def _watch(self) -> None:
        flame, view = self.store.state.param, self.state.param
        self.store.param.watch(self._load, "found")
        self.store.param.watch(lambda _: self.tabs.refresh(only=["Data"]), "columns")
        flame.watch(self._load, ["normal", "position"])
        view.watch(self._load, ["scalar", "takeno"])
        flame.watch(self._train, ["inputs", "noise"])
        view.watch(self._paint_network, "confidence")
        levels = [n for n in links.settings_of(self.state) if n.endswith(("_share", "_level"))]
        view.watch(lambda *_: self._threshold_changed(), levels)
        view.watch(self._threshold_changed, ["marker", "relative", "isolines"])

    def activate(self, active: bool) -> None:
        self._active = active
        self._load()

    def _load(self, *_: object) -> None:
        found, view = self.store.found, self.state
        if not (self._active and found):
            return
        ask, flame = found.ask, found.flame
        scalar = view.scalar if view.scalar in flame.scalars else layout.default_scalar(flame)
        geometry = flame.snapshots[ask.snapshot].geometry
        place = self.store.place
        drawn = "" if geometry and geometry.drawable else scalar
        takeno = view.takeno and not why_no_flame_index(found.regimes)

        def work(progress: Progress) -> Shown:
            plane = steps.plane(ask, *place, drawn, progress=progress)
            names = [n for n in (scalar, "T", "Z", "OH", "CH2O") if n in flame.scalars]
            columns = {
                name: steps.column(ask.case, ask.snapshot, name, progress=progress)
                for name in names
            }
            markers = {m: steps.marker(ask, m) for m in markers_of(flame)}
            index = steps.flame_index(ask) if takeno else None
            return Shown(found, plane, scalar, columns, markers, index)

        self.visit.jobs.start("maps", work, self._show, "Drawing")

    def _show(self, shown: Shown) -> None:
        before, self.shown, found = self.shown, shown, shown.found
        same = before is not None and _frame(before.found) == _frame(found)
        if not (same and before and before.found.ask.snapshot == found.ask.snapshot):
            self.selection = None
        self._headline.object = markup.headline(found.ask.case.source.title, scoring.remark(found))
        self.maps.show(shown.plane, keep_view=same, selection=self.selection)
        computed = found.ask.case.pressure is not None
        self.maps.paint(
            SCALAR, sheets.scalar_sheet(shown.scalar, shown.columns[shown.scalar], computed)
        )
        self._paint_threshold(clustering=True)
        self._paint_network()
        self.tabs.refresh()
        if not (self.predicted and self.predicted.found is found):
            self._train()

    @pn.io.hold()
    def _threshold_changed(self, *events: object) -> None:
        if self.shown:
            self._paint_threshold(clustering=bool(events) or self.state.isolines)
            self._summarise()
            self.tabs.refresh(only=["Thresholds", "Regimes and geometry", "Export"])

    @property
    def marker(self) -> Marker | None:
        """The chosen marker; if the flame lacks it, one that it has."""
        markers = self.shown.markers if self.shown else {}
        return markers.get(self.state.marker) or next(iter(markers.values()), None)

    def _paint_threshold(self, clustering: bool) -> None:
        assert self.shown
        found, marker, contour = self.shown.found, self.marker, None
        if marker is None:
            self.maps.clear(THRESHOLD, "Threshold", "off: no OH or heat release")
        else:
            threshold = self.state.threshold_of(marker.name)
            sheet = sheets.threshold_sheet(found.regimes, threshold, marker, self.shown.flame_index)
            if marker.name == "HRR" and found.ask.case.pressure:
                sheet = replace(sheet, title="Threshold (computed rate)")
            self.maps.paint(THRESHOLD, sheet)
            contour = (marker.values, threshold.level(marker)) if self.state.isolines else None
        if clustering:
            sheet = sheets.clustering_sheet(found.regimes, found.labels)
            self.maps.paint(CLUSTERING, replace(sheet, contour=contour))

    def receive_model(self, key: str) -> None:
        path = self.visit.sources[key].location
        self.visit.jobs.start("network", lambda _: load_model(path), self.use_model)

    def use_model(self, model: Model | None) -> None:
        """Show a saved model's network in place of one trained here."""
        self.model = model
        self._train()

    def _train(self, *events: object) -> None:
        if not (self._active and self.shown and self.shown.found is self.store.found):
            self.visit.jobs.drop("network")
            self.predicted = None
            return
        if events:
            self.model = None
        found, model = self.shown.found, self.model
        ask, inputs, noise = found.ask, self.store.inputs, self.store.state.noise / 100

        def work(progress: Progress) -> Predicted:
            if model:
                agreement = model.agreement(found.regimes)
                rows = model.network.label_snapshot(found.flame, ask.snapshot, progress=progress)
                return Predicted(found, model, rows, agreement=agreement)
            trained = steps.trained(ask.whole, inputs, noise, progress=part(progress, 0, 0.8))
            rows = steps.predicted(ask, inputs, noise, progress=part(progress, 0.8, 1))
            own = Model(found.regimes.classifier, trained.network, found.flame.name)
            return Predicted(found, own, rows, noise, trained)

        def show(predicted: Predicted | None = None) -> None:
            self.predicted = predicted
            if predicted is None:
                self.maps.clear(NETWORK, "Network", "not trained")
            self._paint_network()
            self.tabs.refresh(only=["Agreement", "Export"])

        self.predicted = None
        self.maps.caption(NETWORK, "Network", "training…")
        self._summarise()
        self.visit.jobs.start("network", work, show, "Training", show)

    def _paint_network(self, *_: object) -> None:
        if (predicted := self.predicted) and self.shown and predicted.found is self.shown.found:
            model, rows = predicted.model, predicted.rows
            sheet = sheets.network_sheet(model.classifier, model.network.scalars, rows)
            if self.state.confidence:
                sheet = sheets.confidence_sheet(model.network.scalars, rows)
            elif predicted.trained is None:
                sheet = sheets.marked(sheet, rows[2] > 0, "outside the training range")
                sheet = replace(sheet, title=f"Model of {model.trained_on}")
            self.maps.paint(NETWORK, sheet)
        self._summarise()

    def _summarise(self) -> None:
        marker, predicted = self.marker, self.predicted
        if predicted and predicted.trained is None:
            items = scoring.model_items(predicted.agreement, predicted.rows)
        else:
            items = scoring.network_items(predicted.trained if predicted else None)
        threshold = self.state.threshold_of(marker.name) if marker else None
        self._scores.object = markup.scores([*items, *scoring.threshold_items(threshold, marker)])
        self._legend.object = self.maps.legend()

    def hover(self, row: int) -> None:
        if row == EMPTY or not self.shown:
            self._readout.object = markup.line(HINT)
            return
        found = self.shown.found
        words = [(*found.regimes.names, "unlabelled")[found.labels[row]]]
        if geometry := found.flame.snapshots[found.ask.snapshot].geometry:
            place = zip(geometry.frame.axes, geometry.positions(np.array([row]))[0], strict=True)
            words += [f"{axis} = {typeset.number(MM * at)} mm" for axis, at in place]
        for name, values in self.shown.columns.items():
            words.append(f"{typeset.scalar(name)} = {typeset.quantity(name, values[row])}")
        if self.predicted and self.predicted.found is found:
            label, confidence, _ = self.predicted.rows[:, row].astype(float)
            name = (*self.predicted.model.classifier.names, "unlabelled")[int(label)]
            words.append(f"network: {name} ({typeset.percent(confidence, 0)} sure)")
        self._readout.object = markup.line("  ·  ".join(words))

    def select(self, rows: np.ndarray) -> None:
        """Light up these rows in the maps and in state space; none, to light up all."""
        if self.shown is None:
            return
        self.selection = None
        if rows.size:
            self.selection = np.zeros(self.shown.found.labels.size, bool)
            self.selection[rows] = True
            count = np.count_nonzero(self.selection)
            self._readout.object = markup.line(f"{count:,} cells selected. Click a map to clear.")
        self.maps.highlight(self.selection)
        self.tabs.refresh(only=["State space"])


def _frame(found: Found) -> tuple:
    """What must stay the same for the user's zoom to be kept."""
    return found.ask.case, found.ask.settings.region
