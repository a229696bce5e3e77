"""A page's Export section: its downloads, and the code that reproduces it."""

from collections.abc import Callable, Iterable
from pathlib import Path

import panel as pn

from regimescope.analysis.progress import Progress
from regimescope.views import markup, panes
from regimescope.views.maps import Maps
from regimescope.views.recipe import Recipe
from regimescope.views.visit import Visit

Write = Callable[[Path, Progress], object]


File = tuple[str, str, Callable[[], Write | None]]
"""A label, a file name, and what gives the writer of the page as it is; None if it is not ready."""


def figure_files(title: str, stem: str, writer: Callable[[], Write | None]) -> list[File]:
    return [
        (f"{title} as {kind.upper()}", f"{stem}.{kind}", writer) for kind in ("png", "svg", "pdf")
    ]


def maps_writer(maps: Maps) -> Write | None:
    """A writer of the maps as they are now, zoom included, as a figure for paper."""
    plane, sheets, view = maps.plane, maps.sheets, maps.viewport
    if plane is None or not sheets:
        return None

    def write(path: Path, _: Progress) -> None:
        from regimescope.views.figures import maps_figure

        maps_figure(plane, sheets, view).save(path)

    return write


class ShareTab:
    """Downloads, and the code that reproduces the page."""

    def __init__(
        self, visit: Visit, files: Iterable[File], recipe: Callable[[], Recipe | None]
    ) -> None:
        def button(label: str, name: str, writer: Callable[[], Write | None]) -> pn.widgets.Button:
            def click(_: object) -> None:
                if write := writer():
                    visit.download(name, write)
                else:
                    visit.notify("That result is not ready yet. Try again when it is on the page.")

            return pn.widgets.Button(label=label, on_click=click, margin=(4, 0, 4, 10))

        self._recipe, self._code = recipe, panes.html()
        buttons = pn.FlexBox(*(button(*file) for file in files), sizing_mode="stretch_width")
        self.view = panes.column(buttons, self._code)

    def refresh(self) -> None:
        if recipe := self._recipe():
            self._code.object = "".join(
                (
                    markup.note("The address of this page holds its settings: copy it to share."),
                    markup.heading("The same from the command line") + markup.code(recipe.command),
                    markup.heading("The same in Python") + markup.code(recipe.python),
                )
            )
