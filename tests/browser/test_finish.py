"""What holds on every page: the keyboard reaches everything, and nothing jumps or blanks."""

import re

import pytest
from playwright.sync_api import expect

from benchmarks.browser import PICTURES

CLUSTERING, STATE_SPACE, FUEL = 1, 4, "code == 4"
FADED = "code >= 128 && code < 255"
CONTROLS = "slider|combobox|checkbox|textbox|spinbutton|button|application"
FOCUS_IS_NEW = """() => {
  let focused = document.activeElement;
  while (focused.shadowRoot?.activeElement) focused = focused.shadowRoot.activeElement;
  const fresh = focused !== document.body && !focused.reached;
  focused.reached = true;
  return fresh;
}"""
WATCH = f"""() => {{
  const watched = window.watched = {{shift: 0, fewest: Infinity}};
  new PerformanceObserver(list => list.getEntries().forEach(one => watched.shift += one.value))
    .observe({{type: "layout-shift"}});
  setInterval(() => watched.fewest = Math.min(watched.fewest, ({PICTURES})().length), 30);
}}"""


@pytest.mark.parametrize("page", ["regimes", "compare", "mixing", "study", "learn"])
def test_every_control_has_a_name_and_the_tab_key_reaches_it(visit, page):
    tab = visit(f"?page={page}")
    expect(tab.page.locator("h1").first).to_be_visible()
    if page != "study":
        tab.page.get_by_role("button", name="Advanced").press("Enter")
        tab.sees("Seed")
    tab.rests()
    names = tab.page.locator("body").aria_snapshot()
    controls = re.findall(rf"- '?({CONTROLS})\b(.?.?)", names)
    assert len(controls) > 15
    assert [role for role, after in controls if after != ' "'] == [], names

    tab.page.get_by_role("button", name="Regimes", exact=True).focus()
    while tab.page.evaluate(FOCUS_IS_NEW):
        tab.page.keyboard.press("Tab")
    missed = tab.page.locator("button, select, input, [role=slider], .map").evaluate_all(
        """all => all.filter(one => one.checkVisibility() && !one.disabled && !one.reached
          && !one.matches(".bk-spin-btn")).map(one => one.outerHTML.slice(0, 120))"""
    )
    assert missed == []


def test_a_map_works_by_keyboard_and_its_link_holds_the_zoom(visit):
    tab = visit()
    tab.waits_for(STATE_SPACE, "code < 255", "> 0")
    tab.rests()
    whole, focused = tab.count(CLUSTERING, FUEL), tab.page.get_by_role("application").first
    for key in ["+"] * 4 + ["ArrowDown"] * 8:
        focused.press(key)
    tab.sees(re.compile(r"^fuel .* r = "))
    tab.waits_for(CLUSTERING, FUEL, f"> {3 * whole}")
    focused.press("Enter")
    tab.waits_for(STATE_SPACE, FADED, "> 0")
    focused.press("Escape")
    tab.waits_for(STATE_SPACE, FADED, "== 0")
    tab.rests()

    colleague = visit("?" + tab.page.url.partition("?")[2])
    colleague.waits_for(CLUSTERING, FUEL, f"== {tab.count(CLUSTERING, FUEL)}")
    colleague.page.mouse.dblclick(*colleague.point(CLUSTERING, 0, 100))
    colleague.waits_for(CLUSTERING, FUEL, f"== {whole}")
    focused.press("Home")
    tab.waits_for(CLUSTERING, FUEL, f"== {whole}")
    for one in (tab, colleague):
        expect(one.page).not_to_have_url(re.compile("_range"))


@pytest.mark.parametrize(
    ("query", "pictures", "slider", "result"),
    [
        ("", 8, "Number of regimes k", "k = 6"),
        ("?page=compare", 2, "Measurement noise (% of range)", "with 0.5% noise"),
        ("?page=mixing&k=3&end=0.2&molecular=0", 6, "Vortex scale κL", "kappa=4"),
    ],
)
def test_nothing_jumps_or_blanks_while_a_page_updates(visit, query, pictures, slider, result):
    tab = visit(query)
    tab.page.wait_for_function(f"({PICTURES})().length == {pictures}")
    tab.rests()
    tab.page.evaluate(WATCH)
    tab.slide(slider, "ArrowRight")
    (tab.has_link if "mixing" in query else tab.sees)(result)
    tab.rests()
    watched = tab.page.evaluate("watched")
    assert watched["fewest"] == pictures
    assert watched["shift"] < 0.002
