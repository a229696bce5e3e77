"""From clicks to code: the command and the Python that give a flame page's numbers."""

from collections.abc import Sequence
from dataclasses import asdict

from regimescope.analysis.flame import Settings, Threshold
from regimescope.views.flame.state import pairs
from regimescope.views.flame.store import Found
from regimescope.views.recipe import Recipe


def _clustering(command: str, found: Found) -> Recipe:
    case, values = found.ask.case, found.values
    defaults = asdict(Settings())
    changed = {k: v for k, v in asdict(found.ask.settings).items() if v != defaults[k]}
    renames = {old: new for old, new in pairs(values["rename"]) if new in found.regimes.names}
    options = [
        *(("column", text) for text in values["columns"]),
        *((name, value) for name, value in changed.items() if name not in ("scalars", "region")),
        ("cluster-on", ",".join(values["cluster_on"])),
        *(("crop", text) for text in values["crop"]),
        *(("rename", f"{old}={new}") for old, new in renames.items()),
        ("fuel", case.fuel),
        ("oxidiser", case.oxidiser),
        ("heat-release-at", values["pressure"] if case.pressure else ""),
    ]
    words = [word for name, value in options if value for word in (f"--{name}", str(value))]
    columns = f", {dict(case.columns)!r}" * bool(case.columns)
    lines = [
        "from regimescope.analysis import flame as rs",
        "from regimescope.data.sources import open_flame",
        "",
        f"flame = open_flame({case.source.shown!r}{columns})",
    ]
    if case.pressure:
        lines.append(f"flame = rs.with_heat_release(flame, {case.pressure!r})")
    arguments = ["flame"]
    if changed:
        changed.pop("region", None)
        written = [f"{name}={value!r}" for name, value in changed.items()]
        written += [f"region=rs.parse_region({values['crop']!r})"] * bool(values["crop"])
        arguments.append(f"rs.Settings({', '.join(written)})")
    if case.fuel or case.oxidiser:
        lines.append(
            f"streams = rs.edit_streams(rs.infer_streams(flame), {case.fuel!r}, {case.oxidiser!r})"
        )
        arguments.append("streams=streams")
    lines.append(
        f"regimes = rs.find_regimes({', '.join(arguments)})"
        + f".renamed({renames!r})" * bool(renames)
    )
    return Recipe([command, case.source.shown, *words], lines)


def _learning(inputs: Sequence[str], noise: float) -> tuple[list[str], str]:
    words = ["--scalars", ",".join(inputs), *["--noise", f"{noise:g}"] * bool(noise)]
    return words, f"regimes, {list(inputs)!r}" + f", noise={noise:g}" * bool(noise)


def _time(found: Found) -> list[str]:
    snapshot, times = found.ask.snapshot, found.flame.times
    return ["--time", f"{times[snapshot]:.8g}"] if snapshot >= 0 and len(times) > 1 else []


def regimes_recipe(
    found: Found, inputs: Sequence[str], noise: float, thresholds: Sequence[Threshold]
) -> Recipe:
    start, (words, arguments) = _clustering("regimes", found), _learning(inputs, noise)
    snapshot = found.ask.snapshot
    words += _time(found)
    for one in thresholds:
        level = f"{100 * one.value:g}%" if one.relative else f"{one.value:g}"
        words += ["--threshold", f"{one.marker}={level}"]
    levels = ", ".join(f"rs.Threshold({t.marker!r}, {t.value:g}, {t.relative})" for t in thresholds)
    lines = [
        f"trained = rs.train_network({arguments})",
        f"thresholds = [{levels}]",
        f"result = rs.summarise(regimes, trained, {snapshot}, thresholds)",
    ]
    return Recipe([*start.words, *words], [*start.lines, *lines])


def compare_recipe(found: Found, inputs: Sequence[str], noise: float) -> Recipe:
    start, (words, arguments) = _clustering("compare", found), _learning(inputs, noise)
    line = f"result = rs.score_table(rs.compare_scalars({arguments}))"
    return Recipe([*start.words, *words], [*start.lines, line])


def apply_recipe(found: Found, model: str) -> Recipe:
    columns = [word for text in found.values["columns"] for word in ("--column", text)]
    words = ["apply", model, found.ask.case.source.shown, *columns, *_time(found)]
    lines = [f"model = rs.load_model({model!r})", "result = model.agreement(regimes)"]
    return Recipe(words, [*_clustering("apply", found).lines, *lines])
