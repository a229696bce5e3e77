"""The tabs under a page's pictures."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Protocol

import panel as pn
import param

from regimescope.views import controls


class Tab(Protocol):
    view: Any

    def refresh(self) -> None:
        """Bring the tab up to date. It is called only while the tab is shown."""


class Tabs:
    """Tabs that are made when first opened, and refreshed only while open."""

    def __init__(self, choice: param.Parameter, makers: Mapping[str, Callable[[], Tab]]) -> None:
        self._choice, self._makers = choice, makers
        self._tabs: dict[str, Tab] = {}
        self._started = False
        self._body = pn.Column(sizing_mode="stretch_width", min_height=400)
        self.view = pn.Column(controls.tab_bar(choice), self._body, sizing_mode="stretch_width")
        choice.owner.param.watch(self.refresh, choice.name)
        # The pictures above go first: tabs wait until the page is on the screen.
        pn.state.onload(self._start)

    def _start(self) -> None:
        self._started = True
        self.refresh()

    def refresh(self, *_: object, only: Iterable[str] | None = None) -> None:
        name = getattr(self._choice.owner, self._choice.name)
        if not self._started or (only is not None and name not in only):
            return
        if name not in self._tabs:
            self._tabs[name] = self._makers[name]()
        self._tabs[name].refresh()
        if self._body.objects != [self._tabs[name].view]:
            self._body.objects = [self._tabs[name].view]
