"""The settings of the Study page."""

import param

from regimescope.analysis import mixing
from regimescope.views.mixing.curves import STATISTICS
from regimescope.views.mixing.state import SOLVERS, TITLES
from regimescope.views.study.sweep_plots import RESULTS, value_text


def _level(name: str) -> param.Selector:
    levels = {value_text(value): value for value in mixing.PAPER_GRID[name]}
    return param.Selector(
        objects=levels, default=getattr(mixing.Parameters, name), label=TITLES[name]
    )


class StudyState(param.Parameterized):
    vary = param.Selector(objects={TITLES[name]: name for name in mixing.PAPER_GRID}, label="Vary")
    v0, anisotropy, dm, kappa, period = map(_level, ("v0", "anisotropy", "dm", "kappa", "period"))
    solver = param.Selector(objects=SOLVERS, label="Solver")
    statistic = param.Selector(
        objects={t: name for name, t in STATISTICS.items()},
        default="max",
        label="Curve of each feature",
    )
    sweep = param.String(label="Sweep", doc="A source; empty for the packaged one.")
    result = param.Selector(objects=list(RESULTS), label="Result")

    @property
    def axes(self) -> dict[str, tuple]:
        fixed = {name: (getattr(self, name),) for name in (*mixing.PAPER_GRID, "solver")}
        return fixed | {self.vary: mixing.PAPER_GRID[self.vary]}

    @property
    def cases(self) -> list[mixing.Parameters]:
        return mixing.grid(**self.axes)
