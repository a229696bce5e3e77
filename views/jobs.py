"""Long work off the event loop: with progress, cancellable, and never overtaken by older work."""

import logging
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from time import monotonic
from typing import Any, TypeVar

import panel as pn
from panel.io.state import set_curdoc

from regimescope.analysis.progress import Cancelled, Progress
from regimescope.data.errors import InputError
from regimescope.views import markup, panes

T = TypeVar("T")
INSTANT = 0.03  # s; a result that comes this soon is shown at once, with no progress bar
REPORT_EVERY = 0.2  # s

_threads = ThreadPoolExecutor(64, "regimescope")  # most of them wait, for a turn or for TensorFlow
log = logging.getLogger(__name__)


@contextmanager
def batched() -> Iterator[None]:
    """Send a block's changes together. Before the page has loaded, Panel would drop them."""
    with pn.io.hold() if pn.state.loaded else nullcontext():
        yield


@dataclass(eq=False)
class _Job:
    step: str
    stopped: Callable[[], None]
    done: float = 0.0
    reported: float = 0.0


class Jobs:
    """One visitor's background work. Starting a job under a name stops the last of that name."""

    def __init__(self, notify: Callable[[str], None]) -> None:
        self._notify = notify
        self._running: dict[str, _Job] = {}
        self._doc = pn.state.curdoc if pn.state.curdoc and pn.state.curdoc.session_context else None
        # Changes that are sent while the browser is still building the page can be lost.
        self._loaded: Future = Future()
        pn.state.onload(lambda: self._loaded.set_result(None))
        self._bar = panes.html(height=20, align="center")
        self._cancel = pn.widgets.Button(label="Cancel", visible=False, on_click=self.cancel)
        self.view = panes.row(self._bar, self._cancel, height=42)

    def start(
        self,
        name: str,
        work: Callable[[Progress], T],
        show: Callable[[T], None],
        step: str = "Working",
        stopped: Callable[[], None] = lambda: None,
    ) -> None:
        """Run `work` on a thread, then `show` its result, or call `stopped` if there is none.

        Without a server, as in a script, this waits for the work.
        """
        job = self._running[name] = _Job(step, stopped)
        future = _threads.submit(work, partial(self._report, name, job))
        finish = partial(self._finish, name, job, future, show)
        if wait([future], INSTANT if self._doc else None).done:
            finish()
        else:
            self._draw()
            future.add_done_callback(lambda _: self._on_loop(finish))

    def drop(self, *names: str) -> None:
        """Stop jobs whose result is no longer wanted."""
        for name in names:
            self._running.pop(name, None)
        self._draw()

    def cancel(self, *_: object) -> None:
        running, self._running = self._running, {}
        for job in running.values():
            job.stopped()
        self._draw()
        if running:
            self._notify("Cancelled. The last finished result stays; change a control to go on.")

    def close(self) -> None:
        self._running = {}

    def _report(self, name: str, job: _Job, done: float, step: str) -> None:
        if self._running.get(name) is not job:
            raise Cancelled
        job.done, job.step = done, step
        if self._doc and self._loaded.done() and monotonic() - job.reported > REPORT_EVERY:
            job.reported = monotonic()
            self._on_loop(self._draw)

    def _on_loop(self, callback: Callable[[], None]) -> None:
        def locked() -> None:
            with set_curdoc(self._doc), pn.io.hold(self._doc):
                callback()

        def schedule(_: Future) -> None:
            context = self._doc and self._doc.session_context
            if self._doc and context and not context.destroyed and self._running:
                self._doc.add_next_tick_callback(locked)

        self._loaded.add_done_callback(schedule)

    def _finish(self, name: str, job: _Job, future: Future, show: Callable[[Any], None]) -> None:
        if self._running.get(name) is not job:
            return
        del self._running[name]
        try:
            show(future.result())
        except InputError as error:
            job.stopped()
            self._notify(str(error))
        except Exception:
            log.exception("The job %s failed", name)
            job.stopped()
            self._notify(
                "That failed through a fault in Regimescope; the server's log has details."
            )
        self._draw()

    def _draw(self) -> None:
        job = next(iter(self._running.values()), None)
        self._cancel.visible = job is not None
        self._bar.object = markup.progress(job.step, job.done) if job else ""
