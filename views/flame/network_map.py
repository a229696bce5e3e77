"""The Regimes page's third map: a network trained on the clustering, or a saved model."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from regimescope.analysis.flame import Model, Trained, load_model
from regimescope.analysis.progress import Progress, part
from regimescope.views import typeset
from regimescope.views.flame import scoring, sheets, steps
from regimescope.views.flame.state import RegimesState
from regimescope.views.flame.store import FlameStore, Found
from regimescope.views.maps import Maps
from regimescope.views.paint import Sheet

NETWORK = 2


@dataclass(frozen=True, eq=False)
class Predicted:
    """A network's labels. One from a saved `file` has an `agreement` in place of scores."""

    found: Found
    model: Model
    rows: np.ndarray
    trained: Trained | None = None
    file: str = ""
    agreement: float = np.nan

    def sheet(self, confidence: bool) -> Sheet:
        model, rows = self.model, self.rows
        if confidence:
            return sheets.confidence_sheet(model.network.scalars, rows)
        sheet = sheets.network_sheet(model.classifier, model.network.scalars, rows)
        if self.trained:
            return sheet
        sheet = sheets.marked(sheet, rows[2] > 0, "outside the training range")
        return replace(sheet, title=f"Model of {model.trained_on}")

    def describe(self, row: int) -> str:
        label, confidence, _ = self.rows[:, row].astype(float)
        name = (*self.model.classifier.names, "unlabelled")[int(label)]
        return f"network: {name} ({typeset.percent(confidence, 0)} sure)"


class NetworkMap:
    """`predicted` is None until there is a result. `changed` is told whenever either changes."""

    def __init__(self, store: FlameStore, maps: Maps, changed: Callable[[], None]) -> None:
        self._store, self._maps, self._changed = store, maps, changed
        self._jobs, self._state = store.visit.jobs, store.visit.state(RegimesState)
        self._found: Found | None = None
        self._saved: tuple[str, Model] | None = None
        self.predicted: Predicted | None = None
        store.state.param.watch(self.train_again, ["inputs", "noise"])
        self._state.param.watch(lambda _: self.follow(self._found), "confidence")

    @property
    def score_items(self) -> scoring.Items:
        predicted = self.predicted
        if predicted and predicted.trained is None:
            return scoring.model_items(predicted.agreement, predicted.rows)
        return scoring.network_items(predicted.trained if predicted else None)

    def follow(self, found: Found | None) -> None:
        """Show the network of this clustering. None, while the page is hidden, starts no work."""
        self._found = found
        if self.predicted and self.predicted.found is found:
            self._maps.paint(NETWORK, self.predicted.sheet(self._state.confidence))
            self._changed()
        elif found:
            self._start()

    def receive(self, key: str) -> None:
        """Use an uploaded model in place of a network trained here."""
        source = self._store.visit.sources[key]

        def use(model: Model) -> None:
            self._saved = source.shown, model
            self._start()

        self._jobs.start("model", lambda _: load_model(source.location), use)

    def train_again(self, *_: object) -> None:
        self._saved = None
        self._start()

    def _start(self) -> None:
        found, saved, self.predicted = self._found, self._saved, None
        if found is None or found is not self._store.found:
            self._jobs.drop("network")
            return
        ask, inputs, noise = found.ask, self._store.inputs, self._store.noise

        def work(progress: Progress) -> Predicted:
            if saved:
                file, model = saved
                agreement = model.agreement(found.regimes)
                rows = model.network.label_snapshot(found.flame, ask.snapshot, progress=progress)
                return Predicted(found, model, rows, file=file, agreement=agreement)
            trained = steps.trained(ask.whole, inputs, noise, progress=part(progress, 0, 0.8))
            rows = steps.predicted(ask, inputs, noise, progress=part(progress, 0.8, 1))
            own = Model(found.regimes.classifier, trained.network, found.flame.name)
            return Predicted(found, own, rows, trained)

        def show(predicted: Predicted) -> None:
            self.predicted = predicted
            self.follow(self._found)

        def stopped() -> None:
            self._maps.clear(NETWORK, "Network", "not trained")
            self._changed()

        self._maps.caption(NETWORK, "Network", "training…")
        self._changed()
        self._jobs.start("network", work, show, "Training", stopped)
