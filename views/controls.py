"""The controls that every page builds its sidebar from."""

import math
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import panel as pn
import param
from bokeh.models import CustomJSTickFormatter

from regimescope.views import markup, panes

WIDE = {"sizing_mode": "stretch_width", "margin": (4, 10)}
POWER_OF_TEN = """
function typeset(value, digits) {
  const [factor, power] = value.toExponential(digits - 1).split("e").map(Number);
  const raised = [...String(power)].map(c => "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"["-0123456789".indexOf(c)]).join("");
  return (factor === 1 ? "" : factor + "×") + "10" + raised;
}
"""
TICK = """
const plain = tick === 0 || (Math.abs(tick) >= 0.00999 && Math.abs(tick) < 1e5);
return (plain ? String(+tick.toPrecision(7)) : typeset(tick, 4)).replace("-", "−");
"""
PERCENT = "return +(100 * 10 ** tick).toPrecision(2) + '%';"


def tick_formatter() -> CustomJSTickFormatter:
    """Axis numbers as 0.25 and 2×10⁻⁴."""
    return CustomJSTickFormatter(code=POWER_OF_TEN + TICK)


def time_formatter() -> CustomJSTickFormatter:
    """Shows a slider's index as that one of the `times` in its `args`."""
    code = "return String(+(times[tick] ?? 0).toPrecision(6))"
    return CustomJSTickFormatter(args={"times": [0]}, code=code)


def control(kind: type, parameter: param.Parameter, **options: Any) -> Any:
    """A widget of this kind, tied both ways to a parameter and labelled by it."""
    if "description" in kind.param:  # type: ignore[attr-defined]
        options.setdefault("description", None)
    return kind.from_param(parameter, **{**WIDE, **options})  # type: ignore[attr-defined]


def select(parameter: param.Parameter, **options: Any) -> pn.widgets.Select:
    return control(pn.widgets.Select, parameter, **options)


def checkbox(parameter: param.Parameter, **options: Any) -> pn.widgets.Checkbox:
    return control(pn.widgets.Checkbox, parameter, **options)


def slider(parameter: param.Parameter, **options: Any) -> Any:
    whole = isinstance(parameter, param.Integer)
    return control(pn.widgets.IntSlider if whole else pn.widgets.FloatSlider, parameter, **options)


def log_slider(
    parameter: param.Number, share: bool = False, throttled: bool = False, **also: Any
) -> pn.widgets.FloatSlider:
    """A logarithmic slider over the parameter's soft bounds. It sets two significant figures.

    Moving it `also` sets other parameters of the same state.
    """
    state, name = parameter.owner, parameter.name
    low, high = parameter.get_soft_bounds()

    def logarithm() -> float:
        return math.log10(min(max(getattr(state, name), low), high))

    def moved(event: param.parameterized.Event) -> None:
        if abs(event.new - logarithm()) > 1e-6:
            state.param.update({name: float(f"{10**event.new:.2g}")}, **also)

    def follow(_: object) -> None:
        if float(f"{10**widget.value:.2g}") != getattr(state, name):
            widget.value = logarithm()

    code = PERCENT if share else POWER_OF_TEN + "return typeset(10 ** tick, 2);"
    widget = pn.widgets.FloatSlider(
        label=parameter.label,
        start=math.log10(low),
        end=math.log10(high),
        step=parameter.step or 0.05,
        value=logarithm(),
        format=CustomJSTickFormatter(code=code),
        **WIDE,
    )
    widget.param.watch(moved, "value_throttled" if throttled else "value")
    state.param.watch(follow, name)
    return widget


class Choice:
    """A widget whose options depend on the data. Only what the user picks reaches `chosen`."""

    def __init__(
        self, kind: type, label: str, chosen: Callable[[Any], object], **options: Any
    ) -> None:
        self._offering = False
        self.widget = kind(label=label, **{**WIDE, **options})
        self.widget.param.watch(lambda event: self._offering or chosen(event.new), "value")

    @classmethod
    def of(cls, kind: type, parameter: param.Parameter, **options: Any) -> "Choice":
        """One that sets a parameter. While that is empty, it can show the automatic choice."""
        return cls(
            kind, parameter.label, partial(setattr, parameter.owner, parameter.name), **options
        )

    def offer(self, options: Mapping[str, Any] | None, value: Any) -> None:
        self._offering = True
        try:
            self.widget.param.update({"options": dict(options)} if options else {}, value=value)
        finally:
            self._offering = False


def section(title: str) -> panes.Html:
    return panes.html(markup.heading(title), margin=(10, 10, 0, 10))


def fold(title: str, contents: Callable[[], list]) -> pn.Card:
    """A folded group, whose contents are sent to the browser when it is first opened."""
    card = pn.Card(
        title=title, collapsed=True, css_classes=["fold"], sizing_mode="stretch_width", margin=0
    )
    card.param.watch(lambda _: card.objects or card.extend(contents()), "collapsed")
    return card


def tab_bar(parameter: param.Parameter, **options: Any) -> pn.widgets.RadioButtonGroup:
    return control(pn.widgets.RadioButtonGroup, parameter, css_classes=["tabs"], **options)
