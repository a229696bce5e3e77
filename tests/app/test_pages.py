"""The pages without a browser, where their work is done before a change returns."""

import shlex
from types import SimpleNamespace
from urllib.parse import parse_qsl

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from regimescope.views import links, upload
from regimescope.views.flame import exports, steps
from regimescope.views.flame.layout import flame_plane
from regimescope.views.flame.state import FlameState, RegimesState
from regimescope.views.mixing.recipes import mixing_recipe
from regimescope.views.mixing.state import MixingState
from regimescope.views.planes import EMPTY, Raster, Viewport
from regimescope.views.shell import page_class
from regimescope.views.visit import Visit
from support import run, run_json


def opened(name, **link):
    page = page_class(name)(Visit({}, link))
    page.activate(True)
    return page


def reproduce(recipe, folder):
    """The command's JSON, and the Python's `result`."""
    *before, last = (shlex.split(line)[1:] for line in recipe.command.splitlines())
    for words in before:
        assert run(*words, cwd=folder).returncode == 0
    exec(recipe.python, scope := {})
    return run_json(*last, cwd=folder), scope["result"]


def test_the_code_of_the_regimes_page_gives_its_numbers(tmp_path):
    link = {"source": "hm1", "clusters": "6", "crop": "z=0:120", "scaling": "auto", "seed": "3"}
    link |= {"inputs": "T|OH", "noise": "1.5", "relative": "0", "oh_level": "2e-5"}
    page = opened("regimes", **link, rename="air=my air", oxidiser="O2:0.03,N2:0.97")
    for result in reproduce(exports.regimes_recipe(page), tmp_path):
        labels = page.shown.found.labels
        assert [one["rows"] for one in result["regimes"]] == np.bincount(
            labels[labels >= 0]
        ).tolist()
        assert result["regimes"][0]["name"] == "my air"
        assert result["network"]["accuracy"] == pytest.approx(
            page.network.predicted.trained.scores.accuracy
        )
        assert result["definitions"]["OH"]["f1"] == page.marker.overlap(2e-5).f1


def test_the_code_of_the_compare_page_gives_its_numbers(tmp_path):
    page = opened("compare", source="hm1", inputs="T|CO|OH", noise="3")
    printed, table = reproduce(page.recipe(), tmp_path)
    shown = [one.scores.accuracy for one in page.listed]
    assert [one["accuracy"] for one in printed["subsets"]] == pytest.approx(shown)
    assert list(table["accuracy"]) == pytest.approx(shown)


@pytest.mark.parametrize(
    "link", [{"transverse": "0", "n_a": "2"}, {"k": "2", "m": "9", "solver": "paper"}]
)
def test_the_code_of_the_mixing_page_gives_its_numbers(tmp_path, link):
    page = opened("mixing", end="0.1", **link)
    printed, fit = reproduce(mixing_recipe(page.result), tmp_path)
    assert tuple(printed["rank"]) == fit.rank == page.result.fit.rank
    assert (printed["error"], fit.error) == pytest.approx([page.result.fit.error] * 2, rel=1e-6)


def test_the_code_of_the_study_page_gives_its_numbers(tmp_path):
    from regimescope.data.mixing_sweep import read_summary

    page = opened("study", vary="period", anisotropy="10", kappa="2")
    _, cases = reproduce(page.recipe(), tmp_path)
    shown = [float(one["final_yield"]) for one in page.varied.results]
    assert [case.final_yield for case in cases] == pytest.approx(shown, rel=1e-5)
    assert read_summary(tmp_path / "study")["final_yield"].data == pytest.approx(shown, rel=1e-5)


def test_a_threshold_move_neither_clusters_nor_trains(monkeypatch):
    page = opened("regimes")
    before = page.maps.pictures[3].source.data["image"][0]
    monkeypatch.setattr(page.visit.jobs, "start", None)
    page.state.oh_share = 0.01
    assert np.sum(page.maps.pictures[3].source.data["image"][0] == 1) > np.sum(before == 1)


@pytest.mark.parametrize("name", ["regimes", "mixing"])
def test_every_tab_and_every_download(name, tmp_path):
    page = opened(
        name, source="hm1", end="0.1", takeno="1", isolines="1", invariants="1", galerkin="1"
    )
    for tab in page.state.param.tab.objects:
        page.state.tab = tab
    page.visit.download = lambda file, write: write(tmp_path / file, lambda *_: None)
    buttons = page.tabs.view[1][0][0]
    for button in buttons:
        button.clicks += 1
    assert len([file for file in tmp_path.iterdir() if file.stat().st_size > 50]) == len(buttons)
    assert not page.visit.notice.visible


def test_a_setting_that_cannot_be_met_leaves_the_last_result():
    page = opened("regimes")
    shown = page.shown
    page.store.state.crop = ["z=900:1000"]
    assert page.visit.notice.visible
    assert page.shown is shown and page.store.state.crop == []
    page.store.state.param.update(clusters=3, fuel="N2")
    assert page.visit.notice.visible
    assert page.shown is shown and page.store.state.clusters == 5


@given(
    st.integers(2, 10),
    st.text().filter(lambda text: "|" not in text),
    st.floats(1e-5, 1),
    st.booleans(),
)
def test_a_link_gives_back_its_settings(clusters, name, share, relative):
    states = (
        FlameState(clusters=clusters, rename=[f"air={name}"]),
        RegimesState(oh_share=share, relative=relative),
    )
    arguments = dict(parse_qsl(links.query("regimes", states)[1:]))
    for state in states:
        assert links.restore(again := type(state)(), arguments) == []
        assert links.values(again) == links.values(state)


@pytest.mark.parametrize("text", ["nan", "-1", "1e999", "many", ""])
def test_a_bad_value_in_a_link_falls_back(text):
    assert len(links.restore(state := MixingState(), {"v0": text, "solver": text})) == 2
    assert links.values(state) == links.defaults(state)


def test_an_upload_is_capped_and_goes_with_its_visitor(monkeypatch):
    monkeypatch.setattr(upload, "UPLOAD_CAP", 100)
    page = opened("regimes")
    dropper = page.visit.dropper(page.store.receive)

    def send(name, *chunks):
        for number, data in enumerate(chunks, 1):
            chunk = {"name": name, "chunk": number, "total_chunks": len(chunks), "data": data}
            dropper._process_event(SimpleNamespace(event_name="upload_event", data=chunk))

    send("big.csv", b"0" * 80, b"0" * 80, b"0")
    assert page.visit.notice.visible and "big.csv" not in page.visit.sources
    send("../small.csv", b"T,OH\n300,0\n500,0\n900,1e-5\n", b"1500,1e-4\n1900,1e-3\n2000,2e-3\n")
    source = page.visit.sources["small.csv"]
    assert page.shown.found.labels.size == 6
    page.visit.close()
    assert not source.within.exists()
    with pytest.raises(ValueError, match="no file"):
        steps.opened(source, ())


def test_a_map_has_no_holes_and_shows_each_pixel_s_own_cell(sandia):
    view = Viewport((-50, 50), (1, 400), 301, 300)
    pixels = flame_plane(sandia.flame).pixels(view)
    assert not (pixels == EMPTY).any()
    r, z = 1000 * sandia.flame.snapshots[0].geometry.positions()[pixels].transpose(2, 0, 1)
    x, y = view.centres()
    assert np.abs(r - np.abs(x)).max() < 2 and np.abs(z - y[:, None]).max() < 5


def test_an_array_is_drawn_with_x_across():
    pixels = Raster((3, 2), (0, 3), (0, 2)).pixels(Viewport((0, 3), (0, 2), 30, 20))
    assert pixels[5::10, 5::10].tolist() == [[0, 2, 4], [1, 3, 5]]
