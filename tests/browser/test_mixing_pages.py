import re

import numpy as np
from playwright.sync_api import expect

from regimescope.data.mixing_files import read_features

BRIGHT = "code > 40 && code < 128"


def test_a_parameter_the_rank_and_time_change_the_page(visit, tmp_path):
    tab = visit("?page=mixing")
    tab.sees("chosen by the search")
    expect(tab.score("Final yield")).to_have_text("0.1408")
    tab.rests()
    product = tab.count(0, BRIGHT)

    tab.slide("Perturbation v₀", "End")
    expect(tab.score("Final yield")).to_have_text(re.compile(r"0\.46[67]"))
    tab.waits_for(0, BRIGHT, f"> {product}")

    tab.choose("Temporal features k", "4")
    tab.sees("k = 4, given")
    tab.waits_for(6, "code < 255", "> 0")
    tab.rests()

    product = tab.count(0, "code > 110 && code < 128")
    tab.click("Play")
    tab.waits_for(0, "code > 110 && code < 128", f"> {product}")
    tab.click("Pause")
    tab.has_link("moment=")

    tab.click("Export")
    assert read_features(tab.download("Compressed model", tmp_path)).tucker.rank[0] == 4


def test_a_search_can_be_cancelled_and_the_first_fit_stays(visit, tmp_path):
    generator = np.random.default_rng(0)
    factors = [generator.random((size, 4)) ** 3 for size in (150, 150, 150)]
    tensor = np.einsum("tk,xk,yk->txy", *factors) + 0.05 * generator.random((150,) * 3)
    np.save(tmp_path / "mine.npy", tensor.astype(np.float32))
    tab = visit("?page=mixing")
    tab.sees("chosen by the search")
    tab.unfold("Open your own tensor")
    tab.drop(tmp_path / "mine.npy")
    tab.sees("Searching for k")
    tab.page.get_by_role("banner").get_by_role("button", name="Cancel").dispatch_event("click")
    tab.sees("Cancelled.")
    tab.rests()
    tab.sees("a first guess")
    assert tab.count(1) > 0


def test_the_study_leads_to_a_case(visit):
    tab = visit("?page=study")
    tab.sees("2,000 cases")
    tab.choose("Vary", "Molecular diffusivity Dₘ")
    tab.sees("Dₘ = 10⁻⁸")
    tab.click("Open (yield 0.071)")
    expect(tab.score("Final yield")).to_have_text(re.compile(r"0\.07[01]"))
    tab.click("Study")
    tab.rests()
    dot = tab.page.evaluate("""() => {
      const dots = [...Bokeh.index.all_views()].find(view => view.model.type === "GlyphRenderer"
        && view.model.data_source.get_length() === 2000);
      const box = dots.parent.el.getBoundingClientRect();
      return [box.x + dots.glyph.sx[0], box.y + dots.glyph.sy[0]];
    }""")
    tab.page.mouse.click(*dot)
    tab.has_link("page=mixing")
    tab.has_link("anisotropy=1.0")

    tab.click("Study")
    tab.click("Number of features k")
    tab.page.wait_for_function("""() => [...Bokeh.index.all_views()].some(view =>
      view.model.data_source?.data.value?.length === 2000
      && view.model.data_source.data.value.every(Number.isInteger))""")
    tab.click("Open the highest case")
    tab.sees("k = 4, chosen by the search")
