"""The layout of a row of pictures: captions, one y axis, and frames of one size."""

from collections.abc import Sequence

import panel as pn
from bokeh import models
from bokeh.layouts import gridplot
from bokeh.plotting import figure

from regimescope.views import markup, panes

AXIS, GAP, TOOLBAR = 54, 20, 30  # px of width: the y axis, between two frames, and the tools
CAPTIONS, ABOVE, BELOW = 38, 5, 45  # px of height: the captions, a margin, and the x axes
AROUND = CAPTIONS + ABOVE + BELOW


class Strip:
    """Frames share the width that there is, and are at most the CSS length `tallest` high."""

    def __init__(self, tallest: str, toolbar: bool) -> None:
        self._tallest, self._tools = tallest, TOOLBAR * toolbar
        self._captions = panes.html(height=CAPTIONS, margin=(0, self._tools, 0, AXIS))
        self._row = pn.Row(sizing_mode="stretch_both", styles={"min-height": "0"})
        self._frames: list[pn.pane.Bokeh] = []
        self._sized = panes.column(self._captions, self._row)
        measured = {"container-type": "inline-size", "min-width": "0"}
        self.view = panes.column(self._sized, styles=measured)

    def add(self, plots: Sequence[figure]) -> None:
        for plot in plots:
            axis = 0 if self._frames else AXIS
            plot.update(min_border_left=axis + GAP // 2, min_border_right=GAP // 2)
            plot.update(min_border_top=ABOVE, min_border_bottom=BELOW)
            if not axis:
                plot.yaxis.major_label_text_font_size = "0px"
            # With a width of its own, a frame keeps its place while the others are being built.
            self._frames.append(panes.island(plot, f"0 0 calc(var(--frame) + {axis + GAP}px)"))
        self._row[:] = self._frames
        if self._tools:
            # A grid is made only for its merged toolbar: its own layout goes stale while hidden.
            tools = gridplot([list(plots)]).toolbar
            tools.update(logo=None, styles={"height": "100%"})
            self._row.append(models.Column(tools, width=TOOLBAR, sizing_mode="stretch_height"))

    def arrange(self, count: int, aspect: float | None, slots: int = 0) -> None:
        """Show the first `count` frames, each `aspect` times as high as wide, or else as large as
        can be. They are no wider than they would be if there were `slots` of them."""
        for number, frame in enumerate(self._frames):
            frame.visible = number < count
        beside = AXIS + self._tools
        width, height = f"((100cqw - {beside}px) / {max(count, slots)} - {GAP}px)", self._tallest
        if aspect:
            width = f"min({width}, ({height}) / {aspect:.3f})"
            height = f"{width} * {aspect:.3f}"
        self._sized.styles = {
            "--frame": f"calc({width})",
            "height": f"calc({height} + {AROUND}px)",
            "max-width": f"calc({count} * ({width} + {GAP}px) + {beside}px)",
        }

    def caption(self, titles: Sequence[markup.Caption]) -> None:
        self._captions.object = markup.captions(titles)
