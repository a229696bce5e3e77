"""The time player."""

from collections.abc import Callable

import numpy as np
import panel as pn

from regimescope.views import panes
from regimescope.views.controls import time_formatter

# The browser keeps the time, so that a slow server skips frames and never falls behind.
PLAY = """
clearInterval(cb_obj._timer);
if (cb_obj.active) {
  const stride = Math.ceil((slider.end + 1) / 200), pause = Math.max(60, 6000 / (slider.end + 1));
  cb_obj._timer = setInterval(() => {
    slider.value = slider.value >= slider.end ? 0 : Math.min(slider.value + stride, slider.end);
  }, pause);
}
"""


class Player:
    """`moved` is told of every frame; `settled`, of the share of the run at which it is left."""

    def __init__(self, moved: Callable[[], None], settled: Callable[[float], None]) -> None:
        self._settled = settled
        self._format = time_formatter()
        self._slider = pn.widgets.IntSlider(
            label="Time t",
            end=1,
            format=self._format,
            sizing_mode="stretch_width",
            margin=(0, 20, 0, 10),
        )
        self._play = pn.widgets.Toggle(label="Play", width=80, margin=(4, 10))
        self._play.jscallback(args={"slider": self._slider}, value=PLAY)
        self._play.param.watch(self._toggled, "value")
        self._slider.param.watch(lambda _: moved(), "value")
        self._slider.param.watch(self._settle, "value_throttled")
        self.view = panes.row(self._play, self._slider)

    @property
    def frame(self) -> int:
        return min(self._slider.value, self._slider.end)

    def load(self, times: np.ndarray, moment: float) -> None:
        """Take on a run's times, and go to that share of it unless playing."""
        self._format.args = {"times": times.tolist()}
        frame = self.frame if self._play.value else max(round(moment * times.size) - 1, 0)
        self._slider.param.update(end=times.size - 1, value=min(frame, times.size - 1))

    def pause(self) -> None:
        self._play.value = False

    def _toggled(self, _: object) -> None:
        self._play.label = "Pause" if self._play.value else "Play"
        self._settle()

    def _settle(self, *_: object) -> None:
        if not self._play.value:
            self._settled((self.frame + 1) / (self._slider.end + 1))
