"""The maps of a tensor and its features, for the screen and for paper alike."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from regimescope.analysis import mixing
from regimescope.views import paint, palette, typeset
from regimescope.views.mixing.result import Result, Subject
from regimescope.views.paint import Layer, Sheet
from regimescope.views.planes import Raster

RESIDUAL = 0.3  # the residual's scale, as a share of the data's
STREAMLINES = 5  # between the centre of a vortex and its edge


def concentration(title: str, remark: str, field: np.ndarray, subject: Subject) -> Sheet:
    sheet = paint.scale_sheet(title, remark, field.ravel(), palette.SEQUENTIAL, 0, subject.highest)
    return replace(sheet, quantity=subject.quantity)


def _galerkin(run: mixing.Run, frame: int, subject: Subject) -> Sheet:
    product = run.field("c_C", frame)
    remark = f"{np.mean(product < 0):.0%} negative"
    sheet = concentration("Plain Galerkin", remark, product, subject)
    scale = sheet.layer
    colours = [*scale.colours[:-1], palette.MARK]

    def code(values: np.ndarray) -> np.ndarray:
        return np.where(values < 0, len(colours) - 1, scale.code(values).clip(max=len(colours) - 2))

    layer = Layer(scale.values, colours, code)
    return replace(sheet, layer=layer, limits=None, key={"negative": palette.MARK})


def field_sheets(result: Result, frame: int) -> list[Sheet]:
    """The data, its reconstruction and the residual; then plain Galerkin, if it was asked for."""
    subject, fit = result.subject, result.fit
    data = subject.array.data[frame]
    model = (
        result.invariants.reconstruction(frame)
        if result.invariants
        else mixing.reconstruction(fit.tucker, frame)
    )
    reach = RESIDUAL * subject.highest
    when = f"t = {typeset.number(subject.times[frame])}"
    sheets = [
        concentration("Simulation" if subject.run else "Data", when, data, subject),
        concentration("Reconstruction", f"rank {fit.rank}", model, subject),
        paint.scale_sheet(
            "Residual",
            "their difference",
            (data - model).ravel(),
            palette.DIVERGING,
            -reach,
            reach,
        ),
    ]
    return sheets + ([_galerkin(result.galerkin, frame, subject)] if result.galerkin else [])


def feature_sheets(result: Result, frame: int | None) -> list[Sheet]:
    """T1…Tk at one frame, where they add up to the model; or with None, each at its own peak."""
    tucker, subject, route = result.fit.tucker, result.subject, result.invariants
    at = route.feature_frames if route else partial(mixing.feature_frames, tucker)
    peaks = (route.mean_curves if route else tucker.factors[0]).argmax(axis=0)
    fields = [at(peak)[p] for p, peak in enumerate(peaks)] if frame is None else at(frame)
    sheets = []
    for p, (field, peak) in enumerate(zip(fields, peaks, strict=True)):
        peak_time = typeset.number(subject.times[peak])
        if frame is None:
            remark = f"at its peak, t = {peak_time}"
        else:
            remark = f"t = {typeset.number(subject.times[frame])} (peak: {peak_time})"
        sheet = concentration(f"T{p + 1}", remark, field, subject)
        sheets.append(replace(sheet, swatch=palette.feature_colour(p)))
    return sheets


def factor_sheets(result: Result) -> Iterator[tuple[Raster, Sheet]]:
    """H and V as pictures, with their columns in the order of where they peak."""
    _, *spatial = result.fit.tucker.factors
    for name, axis, factor in zip("HV", "xy", spatial, strict=True):
        ordered = factor[:, np.argsort(factor.argmax(axis=0))]
        across, columns = result.subject.plane.home[axis], (0.5, factor.shape[1] + 0.5)
        yield (
            Raster(factor.shape, across, columns, (axis, "column")),
            paint.scale_sheet(
                f"Spatial factor {name}", "from 0 (pale) to 1", ordered.ravel(), palette.PALE, 0, 1
            ),
        )


def flow_sheets(flow: mixing.Flow) -> list[Sheet]:
    """Speed under the streamlines, and the three components of the dispersion tensor."""
    speed = paint.scale_sheet(
        "Speed", "with streamlines", flow.speed.ravel(), palette.PALE, 0, flow.speed.max()
    )
    # This is zero at evenly spaced values of ψ, so that one contour draws all the streamlines.
    waves = np.sin(np.pi * (STREAMLINES - 0.5) * flow.psi / np.abs(flow.psi).max())
    most, across = max(flow.d_xx.max(), flow.d_yy.max()), np.abs(flow.d_xy).max()
    diagonal = [
        replace(paint.scale_sheet(title, "", d.ravel(), palette.HEAT, 0, most), quantity="D₁₁, D₂₂")
        for title, d in (("Dispersion D₁₁", flow.d_xx), ("Dispersion D₂₂", flow.d_yy))
    ]
    skew = paint.scale_sheet(
        "Dispersion D₁₂", "", flow.d_xy.ravel(), palette.DIVERGING, -across, across
    )
    return [replace(speed, contour=(waves.ravel(), 0.0)), *diagonal, skew]
