"""Light holders for HTML and for Bokeh plots, which a change to one does not lay out again."""

from typing import Any, ClassVar

import panel as pn
import param
from bokeh.models import Column, CustomJS, Div, Pane

# A plot misses the changes that reach the browser while its view is still being built.
CATCH_UP = """
if (cb_obj._caught_up) return;
cb_obj._caught_up = true;
for (const axis of [...cb_obj.left, ...cb_obj.below]) axis.properties.axis_label.change.emit();
for (const renderer of cb_obj.renderers) renderer.data_source.change.emit();
"""


class Html(pn.widgets.Widget):
    """A piece of HTML. Panel's own pane walks the whole document each time its text changes."""

    object = param.String()

    _widget_type = Div
    _rename: ClassVar = {"object": "text", "value": None, "name": None, "label": None}

    def _init_params(self) -> dict[str, Any]:
        return super()._init_params() | {"disable_math": True}


def html(text: str = "", **options: Any) -> Html:
    options.setdefault("sizing_mode", None if "width" in options else "stretch_width")
    return Html(object=text, **{"margin": (2, 10), **options})


def island(plot: Any, flex: str = "1 1 0") -> pn.pane.Bokeh:
    """A Bokeh plot that fills its share, in CSS `flex`, of a row or column.

    It is laid out on its own. Bokeh otherwise measures every plot of the page again whenever any
    text or control changes.
    """
    plot.styles = filling = {
        "position": "absolute",
        "inset": "0",
        "width": "100%",
        "height": "100%",
    }
    plot.js_on_change("inner_width", CustomJS(code=CATCH_UP))
    share = {"position": "relative", "min-width": "0", "min-height": "0", "flex": flex}
    holder = Column(Pane(elements=[plot], styles=filling), sizing_mode="stretch_both", styles=share)
    return pn.pane.Bokeh(holder, sizing_mode="stretch_both", styles=share, margin=0)


def row(*parts: Any, **options: Any) -> pn.Row:
    return pn.Row(*parts, sizing_mode="stretch_width", **options)


def column(*parts: Any, **options: Any) -> pn.Column:
    return pn.Column(*parts, sizing_mode="stretch_width", **options)
