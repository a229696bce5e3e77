"""The frame around the pages: navigation, progress, messages and the link."""

from collections.abc import Callable, Mapping
from pkgutil import resolve_name
from typing import Protocol

import panel as pn
import param
from bokeh.models import CustomJS, Div
from bokeh.settings import settings
from panel.io.server import async_execute

from regimescope.views import links, panes
from regimescope.views.jobs import batched
from regimescope.views.markup import asset
from regimescope.views.offer import Source
from regimescope.views.visit import Visit
from regimescope.views.warm import warm_later

PAGES = {
    "regimes": ("Regimes", "flame.regimes_page:RegimesPage"),
    "compare": ("Compare scalars", "flame.compare_page:ComparePage"),
    "mixing": ("Mixing", "mixing.mixing_page:MixingPage"),
    "study": ("Study", "study.study_page:StudyPage"),
    "learn": ("Learn", "learn.learn_page:LearnPage"),
}


class Page(Protocol):
    """`states` hold the settings that go into the page's link."""

    states: list[param.Parameterized]
    sidebar: pn.Column
    main: pn.Column

    def activate(self, active: bool) -> None:
        """Told when the page is shown or hidden. A hidden page starts no work."""


def _execute_locked(callback: Callable) -> None:
    async_execute(pn.io.with_lock(callback))


# Panel handles clicks and uploads without the document's lock, which Bokeh's own models need.
param.parameterized.async_executor = _execute_locked
# This would check the same layout for each visitor.
settings.perform_document_validation = False


def page_class(name: str) -> type:
    """Pages are imported when first opened, so that a visit pays only for what it uses."""
    return resolve_name(f"regimescope.views.{PAGES[name][1]}")


class Shell:
    """Shows the visit's page. A lesson shows the page that it drives beneath itself."""

    def __init__(self, visit: Visit, page: str) -> None:
        self.visit = visit
        # Each page has places of its own, so that adding one does not lay out the others again.
        self._places = {
            name: [panes.column(visible=False) for _ in range(2)]
            for name in sorted(PAGES, key=lambda name: name != "learn")
        }
        self.sidebar, self.main = (
            panes.column(*places) for places in zip(*self._places.values(), strict=True)
        )
        self._pages: dict[str, Page] = {}
        self._shown: list[Page] = []
        # Panel's own location would add a step to the browser's history for every slider move.
        self.link = Div(visible=False)
        self.link.js_on_change("text", CustomJS(code="history.replaceState(null, '', cb_obj.text)"))
        if page not in PAGES:
            visit.notify(f"There is no page “{page[:40]}”, so this is the first one.")
            page = "regimes"
        self.navigation = pn.widgets.RadioButtonGroup(
            label="Page",
            options={title: name for name, (title, _) in PAGES.items()},
            value=page,
            css_classes=["tabs"],
            margin=0,
        )
        self.navigation.param.watch(lambda event: visit.param.update(page=event.new), "value")
        self.navigation.jscallback(value="document.querySelector('main').scrollTop = 0")
        visit.param.watch(self._open, "page")
        visit.page = page
        visit.arguments = {}  # they were for this page, and others have settings of the same names

    def _page(self, name: str) -> Page:
        if name not in self._pages:
            page = self._pages[name] = page_class(name)(self.visit)
            for state in page.states:
                state.param.watch(self._write_link, links.settings_of(state))
        return self._pages[name]

    def _open(self, *_: object) -> None:
        with batched():
            self.navigation.value = name = self.visit.page
            names = [name, *filter(None, [getattr(self._page(name), "driven", None)])]
            for other in self._pages.keys() - names:
                self._pages[other].activate(False)
            for shown in names:
                self._page(shown).activate(True)
            self._shown = [self._pages[shown] for shown in names]
            for other, page in self._pages.items():
                for place, view in zip(self._places[other], (page.sidebar, page.main), strict=True):
                    place.param.update(
                        {} if place.objects else {"objects": [view]}, visible=other in names
                    )
            # The maps give up this much of their height to a lesson's card.
            self.main.styles = {"--lesson": "170px" if names[1:] else "0px"}
            self._write_link()

    def _write_link(self, *_: object) -> None:
        states = [state for page in self._shown for state in page.states]
        self.link.text = links.query(self.visit.page, states)


class Frame(pn.Template):
    def __repr__(self) -> str:
        """Panel's own describes every widget, again for each part that is added."""
        return "Regimescope"


def create_app(named: Mapping[str, Source] | None = None) -> pn.Template:
    """The app for one browser tab. `named` are the sources that its server was started with."""
    pn.extension("filedropper")
    arguments = {
        key: values[-1].decode(errors="replace") for key, values in pn.state.session_args.items()
    }
    visit = Visit(named or {}, arguments)
    shell = Shell(visit, arguments.get("page", "regimes"))
    template = Frame(asset("page.html"))
    for name in ("page.css", "components.css", "page.js"):
        template.add_variable(name.replace(".", "_"), asset(name))
    template.add_panel("navigation", shell.navigation)
    template.add_panel("status", visit.jobs.view)
    template.add_panel("sidebar", shell.sidebar)
    template.add_panel("main", shell.main)
    template.add_panel("notice", pn.Column(visit.notice, visit.outbox, shell.link))
    if pn.state.curdoc and pn.state.curdoc.session_context:
        pn.state.curdoc.add_timeout_callback(warm_later, 5000)
        pn.state.on_session_destroyed(lambda _: visit.close())
    return template
