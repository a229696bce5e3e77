"""The State space tab, whose selections are shared with the maps."""

from typing import TYPE_CHECKING

import panel as pn

from regimescope.analysis.flame.chunks import each_row
from regimescope.analysis.flame.regimes import Space
from regimescope.analysis.progress import Progress, silent
from regimescope.views import typeset
from regimescope.views.cache import shared
from regimescope.views.flame import layout, sheets, steps
from regimescope.views.maps import Maps
from regimescope.views.planes import Cloud

if TYPE_CHECKING:
    from regimescope.views.flame.regimes_page import RegimesPage
    from regimescope.views.flame.store import Found

PLOTS = 4


def state_clouds(space: Space, snapshot: int = -1, progress: Progress = silent) -> dict[str, Cloud]:
    """By title: up to three scalars against mixture fraction, then the first two components."""
    flame, components = space.flame, space.components
    across = layout.state_axis(flame)
    wanted = dict.fromkeys(("T", "OH", "CH2O", "CO", *flame.scalars))
    names = [name for name in wanted if name in flame.scalars and name != across][: PLOTS - 1]
    x = layout.read_column(flame, snapshot, across, progress)
    clouds = {
        f"{typeset.scalar(name)} against {typeset.scalar(across)}": Cloud(
            x,
            layout.read_column(flame, snapshot, name),
            (typeset.axis_label(across), typeset.axis_label(name)),
        )
        for name in names
    }
    scores = each_row(lambda c: components.scores(c.read(components.scalars))[:2], flame, snapshot)
    last = f"PC{len(scores)}"
    return clouds | {f"{last} against PC1": Cloud(scores[0], scores[-1], ("PC1", last))}


@shared
def _clouds(ask: steps.Ask, progress: Progress) -> dict[str, Cloud]:
    return state_clouds(steps.space(ask.case, ask.settings), ask.snapshot, progress)


class StateSpaceTab:
    def __init__(self, page: "RegimesPage") -> None:
        self._page = page
        self._found: Found | None = None
        self.plots = [
            Maps(page.visit.jobs, 1, "340px", page.hover, page.select, toolbar=False)
            for _ in range(PLOTS)
        ]
        self.view = pn.Row(*(plot.view for plot in self.plots), sizing_mode="stretch_width")

    def refresh(self) -> None:
        if not self._page.shown:
            return
        found = self._page.shown.found
        if found is self._found:
            for plot in self.plots:
                plot.highlight(self._page.selection)
            return

        def show(clouds: dict[str, Cloud]) -> None:
            if not (self._page.shown and self._page.shown.found is found):
                return
            self._found = found
            for number, plot in enumerate(self.plots):
                plot.view.visible = number < len(clouds)
            stoichiometric = (
                found.regimes.space.streams and found.regimes.space.streams.stoichiometric
            )
            for plot, (title, cloud) in zip(self.plots, clouds.items(), strict=False):
                balanced = stoichiometric and title.endswith(" Z")
                remark = f"stoichiometric at Z = {stoichiometric:.3f}" if balanced else ""
                plot.show(cloud, selection=self._page.selection)
                plot.paint(
                    0, sheets.regime_sheet(title, remark, found.regimes.classifier, found.labels)
                )

        self._page.visit.jobs.start(
            "tab", lambda progress: _clouds(found.ask.unclustered, progress=progress), show
        )
