"""The Mixing page's controls."""

from typing import TYPE_CHECKING

import panel as pn

from regimescope.views import controls, markup, panes
from regimescope.views.controls import Choice
from regimescope.views.upload import CAP_TEXT

if TYPE_CHECKING:
    from regimescope.views.mixing.mixing_page import MixingPage


def _advanced(page: "MixingPage") -> list:
    p = page.state.param
    numbers = {
        name: controls.control(pn.widgets.FloatInput, p[name])
        for name in ("n_a", "n_b", "n_c", "alpha_l")
    }
    return [
        *(controls.control(pn.widgets.IntInput, p[name]) for name in ("m", "n")),
        controls.checkbox(p.invariants),
        controls.checkbox(p.galerkin),
        controls.slider(p.end, throttled=True),
        controls.log_slider(p.period, throttled=True),
        panes.html(
            markup.note("A time step spans many flips and feels their mean, so T changes nothing.")
        ),
        *numbers.values(),
        controls.control(pn.widgets.IntInput, p.seed),
    ]


def mixing_sidebar(page: "MixingPage") -> pn.Column:
    visit, p = page.visit, page.state.param
    data = Choice.of(pn.widgets.Select, p.tensor)
    physics = panes.column(
        controls.select(p.solver),
        *(controls.log_slider(p[name], throttled=True) for name in ("v0", "anisotropy", "dm")),
        controls.slider(p.kappa, throttled=True, format="0[.]00"),
        controls.section("Mechanisms"),
        controls.checkbox(p.transverse),
        controls.checkbox(p.molecular),
    )

    def follow(*_: object) -> None:
        data.offer({"Simulate A + B → C": "", **visit.offered("tensor")}, page.state.tensor)
        physics.visible = not page.state.tensor

    def receive(key: str) -> None:
        p.update(tensor=key, k=0, m=0, n=0)

    visit.param.watch(follow, "sources")
    p.watch(follow, "tensor")
    follow()
    hint = f"A three-way .npy or netCDF array, time first, up to {CAP_TEXT}. "
    hint += "It is deleted when you leave."
    return panes.column(
        data.widget,
        physics,
        controls.section("Features"),
        controls.select(p.k),
        controls.checkbox(p.peaks),
        pn.Spacer(height=6),
        controls.fold(
            "Open your own tensor",
            lambda: [visit.array_dropper("tensor", receive), panes.html(markup.note(hint))],
        ),
        controls.fold("Advanced", lambda: _advanced(page)),
    )
