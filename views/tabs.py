"""The tabs under a page's pictures."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any, Generic, Protocol, TypeVar

import panel as pn
import param

from regimescope.analysis.progress import Progress
from regimescope.views import controls, panes
from regimescope.views.jobs import Jobs

R = TypeVar("R")
T = TypeVar("T")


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
        self._body = panes.column(min_height=400)
        self.view = panes.column(controls.tab_bar(choice), self._body)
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


class ResultTab(Generic[R]):
    """A tab that is built again when its page has a new `result`, and otherwise only adjusted."""

    def __init__(self, jobs: Jobs, result: Callable[[], R | None]) -> None:
        self.jobs, self._result = jobs, result
        self.view = panes.column()
        self._built: R | None = None
        self._started: set[str] = set()

    def refresh(self) -> None:
        if (result := self._result()) is not None:
            if result is not self._built:
                self._built = result
                self.jobs.drop(*self._started)
                self.build(result)
            self.adjust(result)

    def later(self, step: str, work: Callable[[Progress], T], show: Callable[[T], None]) -> None:
        """Fill in a part that takes time. If that is cancelled, the tab is built again."""
        self._started.add(name := f"{type(self).__name__}: {step}")
        self.jobs.start(name, work, show, step, partial(setattr, self, "_built", None))

    def build(self, result: R) -> None:
        raise NotImplementedError

    def adjust(self, result: R) -> None:
        """Follow the settings that leave the result as it is."""
